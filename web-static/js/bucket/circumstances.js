/** How often the crash was seen, and where the shown report comes from. */

import { el } from "../dom.js";
import { card, facts, idLink, moment, mono, muted, padded, prose } from "../parts/layout.js";
import { trendLine } from "../parts/trend.js";
import { counted, figure, joined } from "../words.js";

/** @typedef {import("../types.js").Report} Report */

const CONTENTS = new Map([
  ["stack", "the backtrace"],
  ["source", "calls and source"],
  ["data", "calls, source and data"],
]);

/** @param {string[]} ids */
function bucketLinks(ids) {
  return ids.map((id) => el("div", {}, idLink("buckets", id)));
}

/** @param {import("../types.js").WholeBucket} bucket */
export function seenCard(bucket) {
  const title = counted(bucket.count, "crash", "crashes");
  const inDuplicates = bucket.count - bucket.own_count;
  const remark = inDuplicates > 0 && `${figure(inDuplicates)} of them in duplicates`;
  return card({ id: "seen", title, remark },
    padded(
      trendLine(bucket.trend),
      el("div", { class: "row spread" }, muted(`${bucket.trend.length} days ago`), muted("today")),
      facts([
        ["First seen", moment(bucket.first_seen)],
        ["Last seen", moment(bucket.last_seen)],
        ["Duplicates", bucketLinks(bucket.duplicates)],
      ])));
}

/** @param {Report} report */
export function detailsCard(report) {
  const { application, device, host } = report;

  /** @type {[?string, ?string][]} */
  const annotations = application.annotations.map(({ name, value }) => [name, value]);
  const settings = report.environment.map(({ name, value }) =>
    el("div", {}, mono(`${name}=${value}`)));

  return card({ id: "report", title: "This report", remark: idLink("reports", report.id) },
    padded(
      facts([
        [report.origin === "pasted" ? "Pasted" : "Captured", moment(report.time)],
        ["Holds", CONTENTS.get(report.content)],
        ["Program", joined([application.name, application.version])],
        ["Driver", device.platform && report.driver],
        ["Device", device.name],
        ["System", joined([host.system, host.processor], ", ")],
        ...annotations,
        ["Settings", settings],
        ["Much like", bucketLinks(report.likely_duplicates)],
      ]),
      report.notes.map((note) => muted(prose(note)))));
}
