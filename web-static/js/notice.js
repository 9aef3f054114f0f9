/** The line at the foot of the window that says how an action went. */

import { UNAUTHORIZED, hasStatus } from "./api.js";
import { isRepeat, whileBusy } from "./busy.js";
import { byId, el } from "./dom.js";
import { prose } from "./parts/layout.js";
import { complaint } from "./words.js";

const SHOWN_MILLISECONDS = 6000;

let timer = 0;

export function clearNotice() {
  byId("notice").replaceChildren();
}

/** @param {string} text */
export function announce(text) {
  byId("notice").replaceChildren(el("span", {}, prose(text)));

  clearTimeout(timer);
  timer = setTimeout(clearNotice, SHOWN_MILLISECONDS);
}

/** @param {unknown} error */
export function announceFailure(error) {
  // The form for signing in has said that already.
  if (!hasStatus(error, UNAUTHORIZED)) {
    announce(complaint(error));
  }
}

/**
 * A button's listener that does `action`, and announces its failure.
 *
 * @param {() => Promise<unknown>} action
 * @returns {EventListener}
 */
export function attempt(action) {
  return (click) => {
    if (!isRepeat(click)) {
      whileBusy(/** @type {HTMLElement} */ (click.currentTarget), action).catch(announceFailure);
    }
  };
}
