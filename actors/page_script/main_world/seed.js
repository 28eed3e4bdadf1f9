// Runs in the page's own world, or in a worker, before its scripts. It makes random numbers follow from a seed.

/** @param {string} seed */
function seedRandom(seed) {
  // A frame or a worker has numbers of its own, so that its ids differ from its page's.
  const isTop = /** @type {unknown} */ (globalThis) === globalThis.top;
  const place = isTop ? "" : location.protocol + (location.protocol === "blob:" ? "" : location.pathname);

  /** The generator sfc32. @param {string} name */
  function generator(name) {
    let [a, b, c, counter] = [1, 2, 3, 1];
    const next = () => {
      const sum = (a + b + counter++) | 0;
      [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
      return sum >>> 0;
    };
    for (const letter of `${seed} ${place} ${name}`.padEnd(64) + " ".repeat(16)) {
      a ^= letter.charCodeAt(0);
      next();
    }
    return next;
  }

  /** A proxy keeps the function's name and its native look.
   * @param {any} owner @param {string} name @param {(real: any) => unknown} instead */
  function replace(owner, name, instead) {
    if (owner[name]) owner[name] = new Proxy(owner[name], { apply: (...call) => instead(Reflect.apply(...call)) });
  }

  const [plain, secure] = [generator("Math"), generator("crypto")];
  replace(Math, "random", () => ((plain() >>> 5) * 2 ** 26 + (plain() >>> 6)) / 2 ** 53);
  // The real function has been called first, so a wrong argument still throws.
  replace(Crypto.prototype, "getRandomValues", (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = secure();
    return array;
  });
  replace(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (kind) =>
      (kind === "x" ? secure() & 15 : 8 + (secure() & 3)).toString(16),
    ),
  );
}
