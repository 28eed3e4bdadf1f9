// The one way in. Drivers keep a handle to `entry` and call its methods.

// Each of these is declared in calls.py.
// prettier-ignore
const CALLS = {
  aim, aimAt, aimAtField, aimThrough, annotate, beginCheck, beginDrag, beginDrop, beginEdit, beginFill, beginKeys,
  beginPaste, beginReading, beginScroll, beginSearch, beginTable, blurInDialog, boxesHold, boxIsFilled, cellEditor,
  cellIsOpen, classesAndIds, clearTimersSince, commitSelection, confirmRow, copySelection, cornersOf, coverSecrets,
  documentAge, dragIsNative, drawableText, drawn, drift, dropIsWanted, dropPoint, dropWasTaken, emptyShell, endCell,
  endCheck, endDrag, endDrop, endFill, endHover, endKeys, endList, endObserving, endPaste, endReading, endScroll,
  endSearch, endSecret, endTable, expectHover, expectInput, fieldForSecret, fileInput, findLines, focusedFrame,
  focusOn, forgetAll, frameIdOf, framesInView, getFact, hasText, hideAll, holdsSecret, inputArrived, insertText,
  isInState, keyTaken, kindOfField, knowSecrets, landing, leaveField, likenessOfFrame, likenessOfTarget, listCloses,
  listFades, listToggle, loaded, locate, lookInList, markdown, markScroll, nameFrames, nextChange, noteCell,
  noteLayout, noteNodeIds, observe, offer, ownerIs, ownOrigin, pageInfo, partialEditors, passLevel, pickRow, pin,
  pinLayout, placeBeside, pointsThrough, quiet, readScrollback, recordedView, releaseSlider, removeAnnotations,
  requireInput, requireState, resizedFrom, saveUrl, scrollBack, scrollList, scrollToRow, secretRefs, secretStays,
  selectBox, selectOption, selectPiece, sendsItsText, shownRefs, showsBusy, showsFile, sliderValue, snapshot,
  standDown, stepTable, stillHolds, swallowed, timerMark, typedPasswords, typeSecret, uncoverSecrets, unsettled,
  unwantedChoice, useStorage, viewportInfo, viewToStretch,
};

/** @type {Element[]} */
let framesToName = [];

/** @param {string[]} ids */
function nameFrames(ids) {
  framesToName.splice(0).forEach((el, index) => frameIds.set(el, ids[index]));
}

/** Take down the guards of an action that did not get to its end. */
function standDown() {
  disarm();
  dragging?.stop();
  receipt?.stop();
  pasting?.stop();
  filling = typing = dragging = receipt = null;
}

/** The tab is being released, and whoever holds it next has its own refs. */
function forgetAll() {
  standDown();
  forgetRefs(() => true);
  lastShown = [];
}

const entry = {
  /** @param {keyof typeof CALLS} name @param {unknown[]} args @param {[number, number] | null} numbering */
  async call(name, args, numbering) {
    if (numbering) resumeNumbering(...numbering);
    noteHiddenMembers();
    lastCall = performance.now();
    try {
      return { value: await /** @type {Function} */ (CALLS[name])(...args), next: issued.next };
    } catch (error) {
      if (error instanceof Refusal) return { refusal: { ...error }, next: issued.next };
      throw error;
    } finally {
      forgetLearned();
    }
  },

  /** @param {number} number 0 for the document. */
  node(number) {
    const el = refsByNumber.get(number)?.element.deref();
    return number ? el && real(el) : document;
  },

  /** Take in what only the browser can tell about nodes.
   * @param {"shadow" | "listener" | "frame" | "ref"} fact @param {any} detail @param {(Node | null)[]} nodes */
  learn(fact, detail, ...nodes) {
    if (fact === "ref") resumeNumbering(detail[0], detail[1]);
    const refs = nodes.map((node, index) => {
      const root = node?.getRootNode();
      if (fact === "shadow" && root instanceof ShadowRoot && root.mode === "closed") {
        closedRoots.set(root.host, root);
        anyClosedRoot = true;
      }
      if (fact === "listener" && node === document) listening.add(document.documentElement);
      if (!(node instanceof Element) || node.ownerDocument !== document) return null;
      if (fact === "listener") listening.add(node);
      if (fact === "frame") frameIds.set(node, detail[index]);
      return fact === "ref" ? refNumber(node) : null;
    });
    forgetLearned();
    return { value: refs, next: issued.next };
  },

  /** For a browser that knows frames by their windows. `nameFrames` takes their ids in this order. */
  frameWindows() {
    framesToName = queryDeep("iframe,frame");
    return framesToName.map((el) => /** @type {HTMLIFrameElement} */ (el).contentWindow);
  },

  /** How many children the known shadow roots have, to compare with the browser's count. */
  shadowCensus() {
    return allRoots()
      .slice(1)
      .reduce((count, root) => count + root.childElementCount, 0);
  },
};
