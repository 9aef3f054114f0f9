/** Where the page lies on its host: at the root, or under a proxy's prefix. */

import { byId } from "./dom.js";

/** The server writes the links of index.html relative to the first address, which changes. */
for (const link of document.querySelectorAll(".masthead a, link[rel=icon]")) {
  const { pathname } = new URL(link.getAttribute("href") ?? "", location.href);
  link.setAttribute("href", pathname);
}

/** "" or like "/crashes". */
export const ROOT = /** @type {HTMLAnchorElement} */ (byId("home")).pathname.slice(0, -1);

/** @param {string} path as it would be without a prefix */
export function at(path) {
  return ROOT + path;
}
