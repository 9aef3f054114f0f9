/** Every form in which a report can be taken away. */

import { el } from "../dom.js";
import { exportButtons, exportPath, isText } from "../exporting.js";
import { card, mono, muted, prose } from "../parts/layout.js";
import { at } from "../root.js";

/**
 * @typedef {import("../types.js").Report} Report
 * @typedef {import("../types.js").Format} Format
 */

const PURPOSES = new Map([
  ["c", "A C program that needs only OpenCL. Its first lines say how it was checked."],
  ["python", "The same for PyOpenCL."],
  ["mail", "A mail for a driver's list or the application's author."],
  ["markdown", "The same for an issue tracker."],
  ["report", "The whole report, for `crashtool import`."],
]);

const CUDA_PURPOSES = new Map([
  ["c", "A program that builds with nvcc alone. Its first lines say how it was checked."],
  ["python", "The same for PyCUDA."],
]);

const PROGRAMS = ["c", "python"];

/**
 * @param {Report} report
 * @param {Format} format
 */
function exportRow(report, format) {
  const isCuda = report.api === "cuda";
  const name = mono(isCuda && format.name === "c" ? "repro.cu" : format.file_name);
  const ownPurpose = isCuda && CUDA_PURPOSES.get(format.name);
  return el("div", { class: "export padded" },
    el("div", {},
      isText(format) ? el("a", { href: at(`/${exportPath(report.id, format)}`) }, name) : name,
      muted(prose(ownPurpose || PURPOSES.get(format.name) || null))),
    el("div", { class: "row" }, exportButtons(report.id, format)));
}

/**
 * @param {Report} report
 * @param {Format[]} formats
 */
export function exportsCard(report, formats) {
  const possible = formats.filter(({ name }) => report.call_count > 0 || !PROGRAMS.includes(name));
  return card({ id: "exports", title: "Exports" },
    possible.map((format) => exportRow(report, format)));
}
