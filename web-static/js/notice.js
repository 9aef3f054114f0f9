/** The line at the foot of the window that says how an action went. */

import { byId } from "./dom.js";
import { complaint } from "./words.js";

const SHOWN_MILLISECONDS = 6000;

let timer = 0;

/** @param {string} text */
export function announce(text) {
  const notice = byId("notice");
  notice.textContent = text;

  clearTimeout(timer);
  timer = setTimeout(() => notice.replaceChildren(), SHOWN_MILLISECONDS);
}

/**
 * A listener that does `action`, and announces its failure.
 *
 * @param {() => Promise<unknown>} action
 */
export function attempt(action) {
  return () => action().catch((error) => announce(complaint(error)));
}
