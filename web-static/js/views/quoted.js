/** The crashes whose ids a search has found, whatever the state of their buckets. */

import { el } from "../dom.js";
import { card, idLink, moment, mono, muted, padded } from "../parts/layout.js";
import { applicationOf, driverOf, joined } from "../words.js";

/** @typedef {import("../types.js").BucketPage["crashes"]} Crashes */

/** @param {Crashes[number]} crash */
function crashEntry(crash) {
  return padded(
    el("p", {},
      crash.stored ? ["Report ", idLink("reports", crash.id)] : ["Crash ", mono(crash.id)],
      crash.stored ? " is in bucket " : " was only counted, in bucket ",
      idLink("buckets", crash.bucket)),
    muted(joined([applicationOf(crash), driverOf(crash), crash.device, " "], " · "),
      moment(crash.time)));
}

/** @param {Crashes} crashes */
export function quotedCard(crashes) {
  const title = crashes.length === 1 ? "The crash with this id" : "Crashes with such an id";
  return crashes.length > 0 && card({ id: "quoted", title }, crashes.map(crashEntry));
}
