/** What leads a bucket's page: the cause with its evidence, or until then what was seen. */

import { el } from "../dom.js";
import { toneOf } from "../parts/badges.js";
import { facts, idLink, mono, muted, padded, prose } from "../parts/layout.js";
import { capitalized, joined } from "../words.js";

/** @typedef {import("../types.js").Report} Report */

/** @type {Map<?string, string>} */
const HEADINGS = new Map([
  ["application", "Cause: a bug in the application"],
  ["driver", "Cause: a bug in the driver"],
  ["unknown", "Cause: the blame is not settled"],
]);

/** @param {Report} report */
function observations(report) {
  return facts([
    ["Triaged in", report.cause_from &&
      ["report ", idLink("reports", report.cause_from), ", of the same bucket"]],
    ["Fault", prose(joined([`${report.summary}.`, report.cause && report.place]))],
    ["Message", mono(report.fault.message)],
    ["Null", mono(report.null_arguments.join("; "))],
    ["Called from", mono(report.call_at_fault.site)],
    ["Missing", prose(capitalized(report.missing.join(", ")))],
  ]);
}

/** @param {?Report} report */
export function causeCard(report) {
  const blame = report?.blame ?? null;
  const evidence = report?.diagnosis?.evidence ?? [];
  const lead = report?.cause ?? report?.place ?? "No report of this crash is stored.";

  const attributes = { id: "cause", class: "card cause", "aria-label": "Cause" };
  return el("section", { ...attributes, "data-tone": toneOf(blame) },
    padded(
      el("h2", {}, HEADINGS.get(blame) ?? "Cause: not triaged yet"),
      el("p", { class: "lead" }, prose(lead)),
      evidence.length > 0 && el("ul", {}, evidence.map((text) => el("li", {}, prose(text))))),
    padded(report ? observations(report) : muted("Only its counts are left.")));
}
