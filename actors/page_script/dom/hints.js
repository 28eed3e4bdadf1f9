// A few words for a control that has no name, from its title, class, id or image file.

const HINT_NOISE = words(
  "a active btn button col container control d fw i icn ico image img js lg md outlined png pull sm solid span svg " +
    "symbols wrap wrapper xs all color corner css has only widget default filled font inherit large medium root size small",
);
const SHORT_WORDS = words("go no ok up x");

/** @param {string} text */
function wordsIn(text) {
  return text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);
}

/** @param {Element} el The words of each of its classes. */
function classesOf(el) {
  return [...el.classList]
    .slice(0, 20)
    .map(wordsIn)
    .filter((parts) => parts.length);
}

/** An element's classes without the prefixes that libraries give them. A prefix is a first word of two letters,
 * or a short one that other classes here begin with too.
 * @param {Element} el @returns {{all: string, icon: string}} `icon` has the classes that name an icon. */
function classWords(el) {
  const own = classesOf(el);
  const near = [...own];
  for (let up = 0, at = parentOf(el); at && up < 3 && own.length; up++, at = parentOf(at)) near.push(...classesOf(at));
  const alone = own.filter((parts) => parts.length === 1).flat();
  const begunBy = (/** @type {string[][]} */ classes, /** @type {string} */ word) =>
    classes.filter(([first]) => first === word || (word.length === 2 && first.length === 3 && first.startsWith(word)))
      .length;
  const isPrefix = (/** @type {string} */ word) =>
    word.length <= 2
      ? !SHORT_WORDS.has(word)
      : word.length === 3
        ? begunBy(near, word) > 2 || alone.includes(word)
        : el.localName === "svg" && alone.includes(word);
  const prefixes = own.filter((parts) => parts.length > 1 && isPrefix(parts[0])).map(([first]) => first);
  const bare = (/** @type {string[][]} */ classes) =>
    classes
      .map((parts) => (prefixes.some((prefix) => begunBy([parts], prefix)) ? parts.slice(1) : parts).join(" "))
      .filter((text) => /\p{L}/u.test(text))
      .join(" ");
  // An icon set gives an icon two classes: one for the set, and one for the picture.
  const ofSet = (/** @type {string[]} */ [first]) =>
    el.matches("i,svg,span:empty") && prefixes.includes(first) && begunBy(own, first) > 1;
  return { all: bare(own), icon: bare(own.filter((parts) => ofSet(parts) || parts.join().includes("icon"))) };
}

const ICON_FONT = /^[^,]*(icon|symbols)/i;

function hasIconFont() {
  return [...document.fonts].some((font) => ICON_FONT.test(font.family));
}

/** The word in an element that its font draws as a picture, or "".
 * @param {Element} el */
function iconWord(el) {
  const word = el.firstElementChild ? "" : (el.textContent ?? "").trim();
  return /^[a-z][a-z\d_]{1,50}$/.test(word) && ICON_FONT.test(styleOf(el).fontFamily) ? word : "";
}

/** @param {Element} el */
function hintOf(el) {
  const inner = [...el.querySelectorAll("img,svg,use,i,span")].slice(0, 4);
  if (!el.hasAttribute("title") && styleOf(el).cursor.endsWith("-resize")) return "resize";
  // The picture in a holder says more than the holder's classes do.
  const picture = inner.length === 1 && !el.textContent?.trim() ? classWords(inner[0]).icon : "";
  for (const at of [el, ...inner]) {
    const style = styleOf(at);
    const image =
      at.getAttribute("src") || (at !== el && at.getAttribute("href")) || style.content + style.backgroundImage;
    const file = image.includes("data:")
      ? ""
      : /([\w-]+)\.(?:png|svg|gif|jpe?g|webp|ico)\b(?!#)|#([\w-]+)$/.exec(image);
    const attributes = ["data-testid", "name", ...(at.matches("input,textarea,select") ? ["id"] : [])].map((name) =>
      at.getAttribute(name),
    );
    // Before a colon is the name of the icon's set.
    const given = [at.getAttribute("title"), at.getAttribute("data-icon")?.replace(/.*:/, ""), iconWord(at)];
    // Among utility classes, the one that names an icon says the most.
    const { all, icon } = classWords(at);
    const own = at === el && inner.length && !icon && at.classList.length > 3 ? "" : all;
    for (const source of [
      ...given,
      ...attributes,
      picture,
      icon,
      own,
      at.getAttribute("id"),
      file && (file[1] ?? file[2]),
    ]) {
      const telling = [...new Set(wordsIn(source || ""))].filter(
        (part) => !HINT_NOISE.has(part) && !/\d\D|\d{4}|icons?$/.test(part),
      );
      if (telling.length) return clip(telling.slice(0, 4).join("-"), 40);
    }
  }
  return "";
}
