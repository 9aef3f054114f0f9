/** Keeps the address and the view in step, without loading the page again. */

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

function namedSection() {
  return document.getElementById(location.hash.slice(1));
}

/** Scrolls a view that has just been shown to where the reader left it, or else to its section. */
export function restoreScroll() {
  if (history.state) {
    scrollTo(0, history.state.scroll);
  } else {
    scrollTo(0, 0);
    namedSection()?.scrollIntoView();
  }
}

/** Shows the view of the present address anew. */
export function reload() {
  shownAddress = address();
  return showView();
}

/** @param {string} url */
export function navigate(url) {
  history.replaceState({ scroll: scrollY }, "");
  history.pushState(null, "", url);
  return reload();
}

/**
 * Changes the address for a view that brings itself up to date.
 *
 * @param {string} url
 */
export function replaceAddress(url) {
  history.replaceState(null, "", url);
  shownAddress = address();
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const isPlainClick = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (isPlainClick && link?.getAttribute("href")?.startsWith("/") && !link.download) {
    event.preventDefault();
    navigate(link.href);
  }
}

/** @param {() => Promise<void>} show */
export function startRouter(show) {
  showView = show;
  history.scrollRestoration = "manual";
  document.addEventListener("click", followLink);

  // A jump to a section comes here too, and needs nothing from us.
  addEventListener("popstate", () => {
    if (address() !== shownAddress || !namedSection()) {
      reload();
    }
  });
  reload();
}
