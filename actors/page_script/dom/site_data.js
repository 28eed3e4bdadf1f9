// Reads and writes a document's storage, in Playwright's storage-state format. It runs in an isolated world.
// Both ways it is JSON text, which can hold the lone surrogates that compressed values have.

function siteData() {
  /** @type {Record<string, any>} */
  // prettier-ignore
  const TYPED = {
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  };
  /** @type {Record<string, unknown>} */
  const CONSTANTS = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };

  /** @param {ArrayBufferLike} buffer */
  function toBase64(buffer, start = 0, length = buffer.byteLength) {
    const bytes = new Uint8Array(buffer, start, length);
    let text = "";
    for (let at = 0; at < length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return btoa(text);
  }

  /** @param {string} text */
  const fromBase64 = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0)).buffer;

  /** Give a key or a value as it is if JSON can hold it, and else encoded. Throws for one that cannot be copied.
   * @param {string} field @param {unknown} whole @param {[Blob, {b: string}][]} blobs Their bytes come later. */
  function encode(field, whole, blobs) {
    const numbers = new Map();
    let isPlain = true;

    /** @param {any} value @returns {unknown} */
    function special(value) {
      const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
      if (constant) return { v: constant };
      if (typeof value === "bigint") return { bi: String(value) };
      if (value instanceof Date) return { d: value.toJSON() ?? "invalid" };
      if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
      if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack ?? "" } };
      if (value instanceof ArrayBuffer) return { ab: { b: toBase64(value) } };
      const k = Object.keys(TYPED).find((name) => value instanceof TYPED[name]);
      if (k) return { ta: { b: toBase64(value.buffer, value.byteOffset, value.byteLength), k } };
      if (!(value instanceof Blob)) throw new TypeError(`it holds a ${value.constructor.name}`);
      const blob = { b: "", type: value.type };
      blobs.push([value, blob]);
      return { blob: value instanceof File ? Object.assign(blob, { name: value.name, at: value.lastModified }) : blob };
    }

    /** @param {any} value @returns {unknown} */
    function walk(value) {
      if (value === null) return { v: "null" };
      if (["string", "boolean"].includes(typeof value) || (Number.isFinite(value) && !Object.is(value, -0)))
        return value;
      const tag = /** @type {Record<string, string>} */ ({ Array: "a", Object: "o", Map: "m", Set: "s" })[
        Object.prototype.toString.call(value).slice(8, -1)
      ];
      isPlain &&= (tag === "a" || tag === "o") && !numbers.has(value);
      if (!tag) return special(value);
      if (numbers.has(value)) return { ref: numbers.get(value) };
      numbers.set(value, numbers.size + 1);
      const members = tag === "o" ? Object.entries(value).flat() : tag === "m" ? [...value].flat() : [...value];
      return [tag, ...members.map(walk)];
    }

    const encoded = walk(whole);
    return isPlain ? { [field]: whole } : { [`${field}Encoded`]: encoded };
  }

  /** @param {string} field @param {any} record */
  function decode(field, record) {
    /** @type {unknown[]} */
    const numbered = [];

    /** @param {any} part @returns {any} */
    function walk(part) {
      if (typeof part !== "object" || part === null) return part;
      // Earlier releases of Playwright wrote arrays and objects so.
      if ("a" in part) return walk(["a", ...part.a]);
      if ("o" in part) return walk(["o", ...part.o.flatMap((/** @type {any} */ { k, v }) => [k, v])]);
      if (Array.isArray(part)) return container(part[0], part.slice(1));
      if ("ref" in part) return numbered[part.ref - 1];
      if ("v" in part) return CONSTANTS[part.v];
      if ("bi" in part) return BigInt(part.bi);
      if ("d" in part) return new Date(part.d);
      if ("r" in part) return new RegExp(part.r.p, part.r.f);
      if ("e" in part) return Object.assign(new Error(part.e.m), { name: part.e.n, stack: part.e.s });
      if ("ab" in part) return fromBase64(part.ab.b);
      if ("ta" in part) return new TYPED[part.ta.k](fromBase64(part.ta.b));
      if (!("blob" in part)) throw new TypeError("A record has a value of an unknown kind.");
      const { b, type, name, at } = part.blob;
      const bytes = [fromBase64(b)];
      return name === undefined ? new Blob(bytes, { type }) : new File(bytes, name, { type, lastModified: at });
    }

    /** @param {"a" | "o" | "m" | "s"} tag @param {unknown[]} parts */
    function container(tag, parts) {
      /** @type {any} */
      const made = { a: [], o: {}, m: new Map(), s: new Set() }[tag];
      numbered.push(made);
      parts.map(walk).forEach((value, index, all) => {
        if (tag === "a") made.push(value);
        else if (tag === "s") made.add(value);
        else if (index % 2 && tag === "m") made.set(all[index - 1], value);
        else if (index % 2) Object.defineProperty(made, all[index - 1], { value, enumerable: true });
      });
      return made;
    }

    return field in record ? record[field] : walk(record[`${field}Encoded`]);
  }

  /** @param {any} request A request or a transaction. @returns {Promise<any>} */
  function finished(request) {
    return new Promise((resolve, reject) => {
      request.onsuccess = request.oncomplete = () => resolve(request.result);
      request.onerror = request.onabort = (/** @type {any} */ event) => reject(event.target.error);
      request.onblocked = () => reject(new Error("A page has a database open. Close its tab, and load again."));
    });
  }

  /** @param {{keyPath: string | string[] | null}} owner */
  const pathOf = ({ keyPath }) =>
    keyPath === null ? {} : { [Array.isArray(keyPath) ? "keyPathArray" : "keyPath"]: keyPath };

  /** @param {IDBObjectStore} store */
  function shapeOf(store) {
    const indexes = [...store.indexNames]
      .map((name) => store.index(name))
      .map((index) => ({ name: index.name, ...pathOf(index), multiEntry: index.multiEntry, unique: index.unique }));
    return { name: store.name, ...pathOf(store), autoIncrement: store.autoIncrement, indexes };
  }

  /** @param {IDBDatabase} db @param {IDBTransactionMode} mode */
  function storesOf(db, mode) {
    const names = [...db.objectStoreNames];
    const transaction = names.length ? db.transaction(names, mode) : null;
    return transaction ? names.map((name) => transaction.objectStore(name)) : [];
  }

  /** @template T @param {string} name @param {(db: IDBDatabase) => Promise<T>} work */
  async function using(name, work) {
    const opening = indexedDB.open(name);
    // It has been deleted since it was listed, and must not be made again.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    const db = await finished(opening);
    return work(db).finally(() => db.close());
  }

  /** @param {IDBDatabase} db @param {number} room @param {Set<string>} problems */
  async function readDatabase(db, room, problems) {
    /** @type {[Blob, {b: string}][]} */
    const blobs = [];
    let size = 0;

    /** @param {IDBObjectStore} store */
    function readStore(store) {
      const [request, records] = [store.openCursor(), /** @type {object[]} */ ([])];
      return new Promise((resolve, reject) => {
        request.onerror = () => reject(request.error);
        request.onsuccess = () => {
          const cursor = request.result;
          if (!cursor || size > room) return resolve({ ...shapeOf(store), records });
          try {
            const key = store.keyPath === null ? encode("key", cursor.key, blobs) : {};
            records.push({ ...key, ...encode("value", cursor.value, blobs) });
            size += JSON.stringify(records.at(-1)).length;
          } catch (error) {
            problems.add(`A record of ${db.name}/${store.name}: ${/** @type {Error} */ (error).message}`);
          }
          cursor.continue();
        };
      });
    }

    const stores = await Promise.all(storesOf(db, "readonly").map(readStore));
    for (const [blob] of blobs) size += (blob.size * 4) / 3;
    if (size > room) throw new RangeError("it is too large");
    for (const [blob, encoded] of blobs) encoded.b = toBase64(await blob.arrayBuffer());
    return { size, database: { name: db.name, version: db.version, stores } };
  }

  /** @param {IDBObjectStore[]} stores @param {any} wanted */
  function fill(stores, wanted) {
    for (const store of stores) {
      store.clear();
      for (const record of wanted.stores.find((/** @type {any} */ each) => each.name === store.name).records)
        store.add(decode("value", record), decode("key", record));
    }
  }

  /** Replace a database's records, all or none, if it has the wanted shape. A page may then keep it open.
   * @param {IDBDatabase} db @param {any} wanted */
  async function refill(db, wanted) {
    const stores = storesOf(db, "readwrite");
    /** @param {any} each @returns {string} */
    const outline = (each) =>
      JSON.stringify([each.name, each.keyPathArray ?? each.keyPath, each.indexes?.map(outline).sort()]);
    const fits = String(stores.map(shapeOf).map(outline).sort()) === String(wanted.stores.map(outline).sort());
    if (!fits || db.version !== wanted.version) return false;
    if (!stores.length) return true;
    try {
      fill(stores, wanted);
    } catch (error) {
      stores[0].transaction.abort();
      throw error;
    }
    await finished(stores[0].transaction);
    return true;
  }

  /** @param {any} wanted */
  async function writeDatabase(wanted) {
    if ((await indexedDB.databases()).some(({ name }) => name === wanted.name)) {
      if (await using(wanted.name, (db) => refill(db, wanted))) return;
      await finished(indexedDB.deleteDatabase(wanted.name));
    }
    const opening = indexedDB.open(wanted.name, wanted.version);
    opening.onupgradeneeded = () => {
      for (const { name, keyPath, keyPathArray, autoIncrement, indexes } of wanted.stores) {
        const store = opening.result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
      }
    };
    const db = await finished(opening);
    if (!(await refill(db, wanted).finally(() => db.close()))) throw new Error(`${wanted.name} could not be made.`);
  }

  /** @param {Storage} storage */
  function itemsOf(storage) {
    const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
    return names.sort().map((name) => ({ name, value: storage.getItem(name) }));
  }

  return {
    /** Gives the text, which is empty if nothing is stored, and what was left out of it.
     * @param {"localStorage" | "sessionStorage"} kind @param {number} room Characters for IndexedDB, or 0 for none. */
    async read(kind, room) {
      const [databases, problems] = [/** @type {object[]} */ ([]), new Set(/** @type {string[]} */ ([]))];
      for (const { name = "" } of room ? await indexedDB.databases() : []) {
        try {
          const { size, database } = await using(name, (db) => readDatabase(db, room, problems));
          room -= size;
          databases.push(database);
        } catch (error) {
          problems.add(`The database ${name}: ${/** @type {Error} */ (error).message}`);
        }
      }
      const items = itemsOf(window[kind]);
      const found = { [kind]: items, indexedDB: databases.length ? databases : undefined };
      return [items.length || databases.length ? JSON.stringify(found) : "", [...problems].slice(0, 20)];
    },

    /** @param {string} text @param {boolean} replace Whether items that the text lacks are removed. */
    async write(text, replace) {
      const wanted = JSON.parse(text || "{}");
      if (replace) localStorage.clear();
      for (const kind of /** @type {const} */ (["localStorage", "sessionStorage"])) {
        for (const { name, value } of wanted[kind] ?? []) {
          window[kind].setItem(name, value);
          if (window[kind].getItem(name) !== value) throw new Error(`The browser did not keep ${name}.`);
        }
      }
      for (const database of wanted.indexedDB ?? []) await writeDatabase(database);
    },
  };
}
