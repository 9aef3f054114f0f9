/** How far each entry of the tab's history is scrolled. A browser would restore that too early. */

import { keepDraft, loadDraft } from "./drafts.js";

/** @type {?string} The one on the screen, which is not the address's while the next is loading. */
let shownEntry = null;

export function namedSection() {
  return document.getElementById(location.hash.slice(1));
}

function keepScroll() {
  if (shownEntry) {
    keepDraft(`scroll ${shownEntry}`, scrollY);
  }
}

/** Scrolls a view that has just been shown to where the reader left it, or else to its section. */
export function restoreScroll() {
  if (!history.state?.entry) {
    history.replaceState({ entry: String(Math.random()) }, "");
  }
  shownEntry = history.state.entry;

  const position = loadDraft(`scroll ${shownEntry}`);
  scrollTo(0, position ?? 0);
  if (position === null) {
    namedSection()?.scrollIntoView();
  }
}

export function watchScroll() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", keepScroll);
  addEventListener("pagehide", keepScroll);
}
