// Runs a caller's code in the page's own world, and turns its value into JSON values.
// The page may have replaced any built-in, so this leans on syntax where it can.

/** @param {(el: any) => Promise<any>} code @param {any} el @param {number} room Characters that the value may take. */
async function run(code, el, room) {
  /** @type {any[]} */
  const path = [];
  const kindOf = (/** @type {any} */ value) => ({}).toString.call(value).slice(8, -1);

  /** @param {any} value @param {number} depth @returns {any} */
  function plain(value, depth) {
    const type = typeof value;
    if ((room -= type === "string" ? value.length + 3 : 4) < 0) throw path;
    if (type === "string" || type === "boolean") return value;
    if (value === null || value === undefined) return null;
    if (type === "number") return value - value === 0 ? value + 0 : "" + value;
    if (type === "bigint") return value + "n";
    if (type === "symbol") return value.toString();
    if (type === "function") return "[Function " + (value.name || "anonymous") + "]";
    for (let index = 0; index < depth; index++) if (path[index] === value) return "[Circular]";
    if (depth >= 100) return "[Nested too deeply]";
    path[depth] = value;
    try {
      return object(value, kindOf(value), depth + 1);
    } catch (error) {
      if (error === path) throw error;
      return "[Unreadable: " + error + "]";
    }
  }

  /** @param {any} value @param {string} kind @param {number} depth */
  function object(value, kind, depth) {
    if (kind !== "Object" && kind !== "Array") {
      if (value.nodeType === 1)
        return "[Element <" + value.localName + (value.getAttribute("id") ? "#" + value.getAttribute("id") : "") + ">]";
      if (kind === "RegExp") return "" + value;
      if (kind === "Error" || kind === "DOMException") return "[" + value.name + ": " + value.message + "]";
      if (kind === "Date" && isNaN(value)) return "[Invalid Date]";
      if (kind === "ArrayBuffer" || kind === "Blob" || kind === "File")
        return "[" + kind + " of " + (value.byteLength ?? value.size) + " bytes]";
      if (value.nodeType || value.window === value) return "[" + kind + "]";
    }
    if (kind !== "Array" && typeof value.toJSON === "function") return plain(value.toJSON(), depth);
    if (kind === "String" || kind === "Number" || kind === "Boolean") return plain(value.valueOf(), depth);
    if (kind === "Array" || (kind !== "Generator" && typeof value[Symbol.iterator] === "function")) {
      const items = kind === "Array" ? value : [...value];
      const list = [];
      for (let index = 0; index < items.length; index++) list[index] = plain(items[index], depth);
      return list;
    }
    /** @type {any} */
    const record = { __proto__: null };
    let empty = true;
    for (const key in value) {
      // The fields of a browser object are getters on its prototype, beside its methods.
      if (kind === "Object" ? !{}.hasOwnProperty.call(value, key) : typeof value[key] === "function") continue;
      room -= key.length + 3;
      record[key] =
        kind !== "Object" && typeof value[key] === "object" && value[key]
          ? "[" + kindOf(value[key]) + "]"
          : plain(value[key], depth);
      empty = false;
    }
    return empty && kind !== "Object" ? "[" + kind + "]" : record;
  }

  try {
    return { value: plain(await code(el), 0) };
  } catch (/** @type {any} */ error) {
    if (error === path) return { tooLarge: true };
    room = 1e5;
    return error && error.message !== undefined
      ? { error: (error.name || "Error") + ": " + error.message }
      : { thrown: plain(error, 0) };
  }
}
