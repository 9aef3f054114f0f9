/** The reproducer, beside the original. */

import { el } from "../dom.js";
import { outcomeBadge } from "../parts/badges.js";
import { line, sourceListing, wrappedLines } from "../parts/code.js";
import { card, idLink, muted, padded, prose } from "../parts/layout.js";
import { counted, figure, joined } from "../words.js";
import { programListing } from "./kernel.js";

/** @typedef {import("../types.js").Reproducer} Reproducer */

const UNFOLDED_LINES = 60;

/**
 * @param {string} name
 * @param {number} before
 * @param {number} after
 */
function shrinkage(name, before, after) {
  return el("div", { class: "figure" },
    el("span", { class: "muted" }, `${figure(before)} → `),
    el("b", {}, figure(after)),
    el("p", {}, name));
}

/** @param {Reproducer} reproducer */
function figures(reproducer) {
  return el("div", { class: "figures padded" },
    shrinkage("tokens of source", reproducer.tokens_before, reproducer.tokens_after),
    shrinkage("calls", reproducer.calls_before, reproducer.calls_after),
    shrinkage("bytes of data", reproducer.data_before, reproducer.data_after));
}

/** @param {Reproducer} reproducer */
function standing({ confirmation: { hits, runs, device }, finished }) {
  return joined([
    runs > 0 && joined([`It faulted in ${hits} of ${counted(runs, "run")}`, device], " on ") + ".",
    !finished && "The search was cut short; Minimize goes on from here.",
  ]);
}

/** @param {import("../types.js").Report["export_checks"]} checks */
function checkedExports(checks) {
  return checks.length > 0 && padded(checks.map(({ format, result }) =>
    el("p", { class: "check" },
      `The exported ${format === "c" ? "C" : "Python"} program, checked: `,
      outcomeBadge(result),
      result.device && ` on ${result.device}`,
      result.detail && el("span", { class: "muted" }, " ", prose(result.detail)))));
}

/**
 * @param {string} title
 * @param {import("../dom.js").Child} listing
 */
function side(title, listing) {
  return el("div", {}, el("h3", {}, title), listing || padded(muted("No source.")));
}

/**
 * @param {import("../types.js").Report} report
 * @param {import("../types.js").Bucket} bucket
 */
export function reproducerCard(report, bucket) {
  const { reproducer, programs: [original], call_count: callCount } = report;
  const head = { id: "reproducer", title: "Reproducer" };
  if (!reproducer) {
    return callCount > 0 && card(head, padded(bucket.minimized && bucket.report
      ? muted("This bucket's is in report ", idLink("reports", bucket.report), ".")
      : muted("None yet. Minimize cuts the crash down to the least that still faults.")));
  }

  const { source, calls } = reproducer;
  return card({ ...head, remark: standing(reproducer) },
    figures(reproducer),
    checkedExports(report.export_checks),
    el("div", { class: "beside" },
      side("Original", original && programListing(original)),
      side("Minimized", source && sourceListing(source, { first: 1, last: UNFOLDED_LINES }))),
    el("details", { open: !source },
      el("summary", { class: "padded" }, "The reproducer's calls"),
      wrappedLines(calls.map((call) => line(call)))));
}
