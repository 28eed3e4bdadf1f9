// A managed browser uses only the groups. The rest stays idle until the extension has been paired.
/** @type {any} */ (globalThis).importScripts("groups.js", "downloads.js", "attached_tabs.js", "link.js");
