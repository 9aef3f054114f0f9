/** The kernel at fault: its source, and the arguments of its launch. */

import { el } from "../dom.js";
import { sourceListing } from "../parts/code.js";
import { card, mono, table } from "../parts/layout.js";
import { counted, joined } from "../words.js";

/**
 * @typedef {import("../types.js").Report} Report
 * @typedef {import("../types.js").Program} Program
 */

const LINES_BEFORE_FAULT = 8;
const EXCERPT_LINES = 14;

/**
 * A program's source, unfolded around the line at fault, or else from where the kernel starts.
 *
 * @param {Program} program
 */
export function programListing({ source, spans, fault_line: faultLine, kernel_line: kernelLine }) {
  const first = Math.max(1, faultLine ? faultLine - LINES_BEFORE_FAULT : kernelLine);
  return sourceListing(source, { first, last: first + EXCERPT_LINES - 1, faultLine, spans });
}

/** @param {Program} program */
function programRemark(program) {
  return joined([
    `program${program.program}`,
    program.options?.trim() ? `built with ${program.options}` : null,
    program.fault_line > 0 && `at fault in ${program.fault_place}`,
  ], ", ");
}

/** @param {Program[]} programs */
function otherPrograms(programs) {
  return el("details", {},
    el("summary", { class: "padded" }, counted(programs.length, "other program")),
    programs.flatMap((program) =>
      [el("h3", { class: "padded" }, programRemark(program)), programListing(program)]));
}

/** @param {Report} report */
export function sourceCard({ programs: [program, ...others] }) {
  return program && card({ id: "source", title: "Source", remark: programRemark(program) },
    programListing(program),
    others.length > 0 && otherPrograms(others));
}

/** @param {Report} report */
export function argumentsCard({ launch }) {
  const rows = launch.arguments.map(({ name, type, value, contents }, index) =>
    [String(index), mono(name), mono(type), mono(value), mono(contents)]);
  const remark = joined([launch.kernel, launch.range], ": ");

  return rows.length > 0 && card({ id: "arguments", title: "Arguments", remark },
    table(["#", "Name", "Type", "Value", "Last upload"], rows));
}
