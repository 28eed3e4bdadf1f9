// Refs drawn over their controls, for a screenshot.

/** @type {HTMLElement | null} */
let annotations = null;

function removeAnnotations() {
  annotations?.remove();
  annotations = null;
}

/** Draw the last snapshot's refs. Styles are set as properties, which no page policy forbids. */
function annotate() {
  removeAnnotations();
  if (!document.body) throw new Refusal("unsupported", "Refs can be drawn only on an HTML page.");
  const layer = document.createElement("div");
  layer.style.cssText = "all:initial;position:absolute;left:0;top:0;pointer-events:none;overflow:visible";
  const inside = layer.attachShadow({ mode: "closed" });
  for (const ref of lastShown.slice(0, 2000)) {
    const el = ref.element.deref();
    const box = el && ref.role !== "iframe" && pressableBoxes(el)[0];
    if (!box) continue;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const hit = elementAt(x, y);
    if (hit && !reaches(el, hit) && !holds(hit, el)) continue;
    const frame = inside.appendChild(document.createElement("div"));
    const place = `left:${box.x + scrollX}px;top:${box.y + scrollY}px;width:${box.width}px;height:${box.height}px`;
    frame.style.cssText = `position:absolute;${place};outline:1px solid #e00070`;
    const label = frame.appendChild(document.createElement("span"));
    label.style.cssText = `position:absolute;left:-1px;top:${box.y + scrollY < 12 ? 0 : -12}px;padding:0 2px;background:#e00070;color:#fff;font:bold 11px/12px monospace`;
    label.textContent = "@e" + ref.number;
  }
  // The top layer is above dialogs too.
  layer.popover = "manual";
  document.documentElement.append((annotations = layer));
  layer.showPopover();
  later(() => annotations === layer && removeAnnotations(), GUARD_MS);
}
