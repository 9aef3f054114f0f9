/** How the program came to its crash: the backtrace, and the last calls. */

import { el } from "../dom.js";
import { line, wrappedLines } from "../parts/code.js";
import { card } from "../parts/layout.js";
import { counted, joined } from "../words.js";

/**
 * @typedef {import("../types.js").Report} Report
 * @typedef {import("../types.js").Thread} Thread
 */

/**
 * @param {import("../types.js").Frame} frame
 * @param {number} index
 */
function frameLine(frame, index) {
  const values = frame.arguments.map(({ name, value }) => `${name}=${value}`).join(", ");
  const inModule = frame.module && `in ${frame.module}`;
  const place = frame.file ? `at ${frame.file}:${frame.line}` : inModule;
  const number = `#${index}`.padEnd(3);
  return line(joined([number, frame.function ?? "??", values && `(${values})`, place]));
}

/** @param {Thread} thread */
function wholeThread(thread) {
  const name = joined([`Thread ${thread.thread_id}`, thread.thread_name], ", ");
  return wrappedLines([
    line(el("b", {}, name)),
    ...thread.frames.map(frameLine),
    ...thread.python_frames.length > 0 ? [line("Python:")] : [],
    ...thread.python_frames.map(frameLine),
  ]);
}

/** @param {Thread[]} threads */
function allThreads(threads) {
  const details = el("details", {},
    el("summary", { class: "padded" }, `Every frame of ${counted(threads.length, "thread")}`));

  // There may be thousands, and few readers want them.
  const fill = () => details.append(el("div", {}, threads.map(wholeThread)));
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

/** @param {Report} report */
export function backtraceCard({ backtrace, threads }) {
  return backtrace.length > 0 && card({ id: "backtrace", title: "Backtrace" },
    wrappedLines(backtrace.map((text) => line(text, { isMuted: !text.startsWith("#") }))),
    allThreads(threads));
}

/** @param {Report} report */
export function callsCard({ last_calls: calls, call_at_fault: atFault, call_count: count }) {
  const lines = calls.map((call) =>
    line([call.text, call.in_flight && el("span", { class: "muted" }, ", in flight")],
      { isAtFault: call.number === atFault.number }));

  const head = { id: "calls", title: "Last calls", remark: `of ${counted(count, "call")}` };
  return calls.length > 0 && card(head, wrappedLines(lines));
}
