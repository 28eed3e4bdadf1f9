// Help for `evaluate`, from our own world.

/** Check the element and give what is known of it.
 * @param {Target} target */
function pin(target) {
  const el = resolve(target);
  identify(el);
  const { number, nodeId } = /** @type {Ref} */ (refsByElement.get(el));
  return { number, nodeId };
}

/** @param {[number, number][]} pairs Ref numbers and the browser's ids for their elements. */
function noteNodeIds(pairs) {
  for (const [number, nodeId] of pairs) {
    const ref = refsByNumber.get(number);
    if (ref) ref.nodeId = nodeId;
  }
}

/** Hand a ref's element to script in another world, which asks for it with an event named `key`.
 * @param {number | null} number null for the root element. @param {string} key */
function offer(number, key) {
  const el = number === null ? document.documentElement : elementOfRef(number);
  if (nearest(el, (at) => /** @type {ShadowRoot} */ (at.getRootNode()).mode === "closed")) {
    throw refuse(el, "unsupported", "is in a closed shadow root, which only the engine `cdp` can enter.");
  }
  const reply = () => el.dispatchEvent(new Event(key + "!", { composed: true }));
  addEventListener(key, reply, { once: true, signal: AbortSignal.timeout(120000) });
}
