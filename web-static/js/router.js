/** Keeps the address and the view in step, without loading the page again. */

import { namedSection, restoreScroll, watchScroll } from "./scrolling.js";

/**
 * @typedef {object} Visit
 * @property {string[]} parts what the route's pattern captured from the path
 * @property {URLSearchParams} query
 * @property {AbortSignal} left aborts once another view is wanted
 *
 * @typedef {(visit: Visit) => Promise<HTMLElement>} View its h1 becomes the window's title
 */

/** @type {() => Promise<void>} */
let showView;
let shownAddress = "";

function address() {
  return location.pathname + location.search;
}

/** Shows the view of the present address anew. */
export function reload() {
  shownAddress = address();
  return showView();
}

/** @param {string} url */
export function navigate(url) {
  // Back is not to need two presses after a double click.
  const isPresent = new URL(url, location.href).href === location.href;
  history[isPresent ? "replaceState" : "pushState"](null, "", url);
  return reload();
}

/**
 * Changes the address for a view that brings itself up to date.
 *
 * @param {string} url
 */
export function replaceAddress(url) {
  history.replaceState(history.state, "", url);
  shownAddress = address();
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const isPlainClick = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!isPlainClick || !link || link.download) {
    return;
  }

  if (link.getAttribute("href")?.startsWith("/")) {
    event.preventDefault();
    navigate(link.href);
  } else if (link.href === location.href) {
    // Firefox would drop the entry's state, and with it the scroll position.
    event.preventDefault();
    namedSection()?.scrollIntoView();
    namedSection()?.focus();
  }
}

/** @param {() => Promise<void>} show */
export function startRouter(show) {
  showView = show;
  watchScroll();
  document.addEventListener("click", followLink);

  // A jump to a section, and the way back from it, come here too.
  addEventListener("popstate", () => {
    if (address() === shownAddress && (history.state || namedSection())) {
      restoreScroll();
    } else {
      reload();
    }
  });
  reload();
}
