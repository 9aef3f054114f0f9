/** A state, a blame or an outcome as a coloured word. The word alone says all. */

import { el } from "../dom.js";

/** @type {Map<?string, string>} */
const TONES = new Map(Object.entries({
  open: "blue",
  fixed: "green",
  reopened: "red",

  application: "amber",
  driver: "violet",

  reproduced: "red",
  flaky: "red",
  different: "amber",
  rejected: "amber",
  flagged: "amber",
  passed: "green",

  running: "blue",
  done: "green",
  failed: "red",
}));

/** @param {?string} word */
export function toneOf(word) {
  return TONES.get(word) ?? "grey";
}

/** @param {string} word */
export function badge(word) {
  return el("span", { class: "badge", "data-tone": toneOf(word) }, word);
}

/** @param {import("../types.js").Bucket} bucket */
export function stateBadge(bucket) {
  return badge(bucket.reopened_by ? "reopened" : bucket.state);
}

/** @param {import("../types.js").Replay} replay */
export function outcomeBadge({ outcome, hits, runs }) {
  return badge(outcome === "reproduced" && hits < runs ? "flaky" : outcome);
}
