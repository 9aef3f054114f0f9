/** Starts the page, and shows the view that the address names. */

import { SIGNED_OUT, UNAUTHORIZED, get, hasStatus, send } from "./api.js";
import { byId, el } from "./dom.js";
import { handleShortcut } from "./keys.js";
import { announce, attempt, clearNotice } from "./notice.js";
import { prose } from "./parts/layout.js";
import { ROOT, at } from "./root.js";
import { reload, replaceAddress, startRouter } from "./router.js";
import { restoreScroll } from "./scrolling.js";
import { startTheme } from "./theme.js";
import { bucketView, reportView } from "./views/bucket.js";
import { exportView } from "./views/export.js";
import { jobsView } from "./views/jobs.js";
import { listView } from "./views/list.js";
import { pasteView } from "./views/paste.js";
import { signInView } from "./views/sign-in.js";
import { complaint } from "./words.js";

/** @type {[RegExp, import("./router.js").View][]} */
const ROUTES = [
  [/^\/$/, listView],
  [/^\/buckets\/(\w+)$/, bucketView],
  [/^\/reports\/(\w+)$/, reportView],
  [/^\/reports\/(\w+)\/exports\/(\w+)$/, exportView],
  [/^\/jobs$/, jobsView],
  [/^\/paste$/, pasteView],
];

/** @type {?AbortController} */
let visit = null;

/** The link that the server prints holds a token, which must not stay in the history. */
async function signInByLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) {
    return;
  }

  replaceAddress(location.pathname + location.search);
  try {
    await send("POST", "session", { token });
  } catch (error) {
    if (!hasStatus(error, UNAUTHORIZED)) {
      throw error;
    }
    await get("session").catch(() => announce("That link has been used, or is too old."));
  }
}

/** @param {AbortSignal} left */
async function makeView(left) {
  await signInByLink();
  await get("session");

  for (const [pattern, view] of ROUTES) {
    const match = pattern.exec(location.pathname.slice(ROOT.length));
    if (match) {
      return view({ parts: match.slice(1), query: new URLSearchParams(location.search), left });
    }
  }
  throw new Error("there is no page at this address");
}

/** @param {unknown} error */
function problemView(error) {
  return el("div", { class: "narrow stack" },
    el("h1", {}, "This cannot be shown"),
    el("p", { class: "problem" }, prose(complaint(error))),
    el("div", { class: "row" },
      el("button", { click: reload }, "Try again"),
      el("a", { class: "button", href: at("/") }, "All buckets")));
}

/** @param {HTMLElement} view */
function updateFrame(view) {
  document.title = `${view.querySelector("h1")?.textContent} · crashtool`;
  byId("sign-out").hidden = view.id === "sign-in";
  for (const link of byId("views").querySelectorAll("a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
}

/**
 * @param {HTMLElement} view
 * @param {boolean} isFirst
 */
function present(view, isFirst) {
  const main = byId("main");
  main.ariaBusy = null;
  main.replaceChildren(view);
  updateFrame(view);

  const start = view.querySelector("[autofocus]") ?? (isFirst ? null : main);
  if (start instanceof HTMLElement) {
    start.focus({ preventScroll: true });
  }
  restoreScroll();
}

async function showView() {
  const isFirst = visit === null;
  visit?.abort();
  visit = new AbortController();
  const left = visit.signal;

  byId("main").ariaBusy = "true";
  const view = await makeView(left).catch(problemView);
  if (!left.aborted) {
    present(view, isFirst);
  }
}

/** It asks the server nothing, so that no slow answer keeps the last view on the screen. */
function showSignIn() {
  if (!visit?.signal.aborted) {
    visit?.abort();
    clearNotice();
    present(signInView(), false);
  }
}

addEventListener(SIGNED_OUT, showSignIn);
byId("sign-out").addEventListener("click", attempt(() => send("DELETE", "session").then(reload)));
document.addEventListener("keydown", handleShortcut);
startTheme(byId("theme"));
startRouter(showView);
