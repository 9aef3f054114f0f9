/** What has been typed and not yet saved. It lasts as long as the tab, through any sign-in. */

import { ROOT } from "./root.js";

/**
 * Servers under two prefixes of one host share the storage.
 *
 * @param {string} name
 */
function keyOf(name) {
  return `${ROOT}draft ${name}`;
}

/**
 * @param {string} name
 * @returns {any} null where there is none
 */
export function loadDraft(name) {
  return JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null");
}

/**
 * @param {string} name
 * @param {unknown} draft
 */
export function keepDraft(name, draft) {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(draft));
  } catch {
    // It is past the browser's few megabytes, and an earlier form of it would mislead.
    dropDraft(name);
  }
}

/** @param {string} name */
export function dropDraft(name) {
  sessionStorage.removeItem(keyOf(name));
}
