/** Source, lines of plain text, and commands to copy. */

import { copy } from "../clipboard.js";
import { el } from "../dom.js";
import { attempt } from "../notice.js";
import { counted } from "../words.js";
import { highlight } from "./highlight.js";

const MOST_UNFOLDED_AT_ONCE = 1000;
/** A button would take as much room as so few lines. */
const FEWEST_FOLDED = 4;

/**
 * @param {import("../dom.js").Content} content
 * @param {{number?: number, isAtFault?: boolean, isMuted?: boolean}} marks
 */
export function line(content, { number, isAtFault, isMuted } = {}) {
  const emphasis = isAtFault ? " at-fault" : isMuted ? " muted" : "";
  return el("span", { class: `line${emphasis}`, "data-number": number }, content);
}

/** @param {HTMLElement[]} lines */
export function wrappedLines(lines) {
  return el("pre", { class: "lines wrapped" }, lines);
}

/**
 * The file and the number by which the user knows a line of a source.
 *
 * @param {import("../types.js").Span[]} spans
 * @param {number} number
 */
function originOf(spans, number) {
  const span = spans.filter(({ first_line: first }) => first <= number).pop();
  return { file: span?.file ?? null, number: span ? span.line + number - span.first_line : number };
}

/**
 * Numbered, coloured source, of which the lines from `first` to `last` are unfolded.
 *
 * @param {string} source
 * @param {{first: number, last: number, faultLine?: number,
 *   spans?: import("../types.js").Span[]}} excerpt
 */
export function sourceListing(source, { first, last, faultLine, spans = [] }) {
  const lines = highlight(source);
  const listing = el("div", {});

  /** @param {number} number */
  function numbered(number) {
    const content = lines[number - 1].map(({ text, kind }) =>
      kind ? el("span", { class: kind }, text) : text);
    const origin = originOf(spans, number);
    const before = number === first ? null : originOf(spans, number - 1).file;
    const shown = line(content,
      { number: origin.number > 0 ? origin.number : undefined, isAtFault: number === faultLine });
    const name = origin.file?.split("/").pop() ?? "the program's text";
    return origin.file === before ? [shown] : [line(`${name}:`, { isMuted: true }), shown];
  }

  /**
   * @param {number} folded
   * @param {string} where
   * @param {(count: number) => void} widen
   */
  function unfoldButton(folded, where, widen) {
    const count = Math.min(folded, MOST_UNFOLDED_AT_ONCE);
    const click = () => {
      widen(count);
      draw().focus({ preventScroll: true });
    };
    return count === 0 ? [] :
      [el("button", { class: "unfold small", click }, `Show ${counted(count, "line")} ${where}`)];
  }

  function draw() {
    first = first <= FEWEST_FOLDED ? 1 : Math.min(first, lines.length);
    last = lines.length - last < FEWEST_FOLDED ? lines.length : last;

    const shown = Array.from({ length: last - first + 1 }, (_, index) => first + index)
      .flatMap(numbered);
    const box = el("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": "Source" },
      el("pre", { class: "lines" }, shown));
    listing.replaceChildren(
      ...unfoldButton(first - 1, "above", (count) => (first -= count)),
      box,
      ...unfoldButton(lines.length - last, "below", (count) => (last += count)));
    return box;
  }

  draw();
  return listing;
}

/** @param {string} text */
export function command(text) {
  return el("div", { class: "command" },
    el("pre", {}, text),
    el("button", { class: "small", click: attempt(() => copy(text, "the command")) }, "Copy"));
}
