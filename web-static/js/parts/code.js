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
 * Numbered, coloured source, of which the lines from `first` to `last` are unfolded.
 *
 * @param {string} source
 * @param {{first: number, last: number, faultLine?: number}} excerpt
 */
export function sourceListing(source, { first, last, faultLine }) {
  const lines = highlight(source);
  const listing = el("div", {});

  /** @param {number} number */
  function numbered(number) {
    const content = lines[number - 1].map(({ text, kind }) =>
      kind ? el("span", { class: kind }, text) : text);
    return line(content, { number, isAtFault: number === faultLine });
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

    const shown = Array.from({ length: last - first + 1 }, (_, index) => numbered(first + index));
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
