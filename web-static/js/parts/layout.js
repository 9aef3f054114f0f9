/** The pieces of which views are laid out. */

import { el } from "../dom.js";
import { at } from "../root.js";
import { ago } from "../words.js";

/** @typedef {import("../dom.js").Content} Content */

// Not the C library's `like this', which has no closing backquote.
const BACKQUOTED = /(?<!\w)`([^`\s](?:[^`\n]*[^`\s])?)`(?!\w)/;

/**
 * A section that has an address of its own.
 *
 * @param {{id: string, title: string, remark?: Content}} head
 * @param {Content[]} content
 */
export function card({ id, title, remark }, ...content) {
  return el("section", { id, class: "card", "aria-label": title },
    el("header", {},
      el("h2", {}, el("a", { href: `#${id}`, tabindex: -1 }, title)),
      remark && el("span", { class: "muted" }, remark)),
    ...content);
}

/** @param {Content[]} content */
export function padded(...content) {
  return el("div", { class: "padded stack tight" }, ...content);
}

/** @param {Content[]} content */
export function muted(...content) {
  return el("p", { class: "muted" }, ...content);
}

/** @param {?string} text */
export function mono(text) {
  return text ? el("code", {}, text) : null;
}

/**
 * A sentence, with the names that it has in backquotes set as code.
 *
 * @param {?string} text
 */
export function prose(text) {
  return (text ?? "").split(BACKQUOTED).map((part, index) => index % 2 ? mono(part) : part);
}

/**
 * @param {string[]} headings
 * @param {Content[][]} rows
 */
export function table(headings, rows) {
  return el("div", { class: "scrolls" },
    el("table", {},
      el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text)))),
      el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell)))))));
}

/** @param {[?string, Content][]} pairs those without a value are left out */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => [value].flat().some(Boolean));
  return el("dl", { class: "facts" },
    known.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

/** @param {number} time */
export function moment(time) {
  return el("time", { title: new Date(time * 1000).toString() }, ago(time));
}

/**
 * @param {"buckets" | "reports"} kind
 * @param {string} id
 */
export function idLink(kind, id) {
  return el("a", { class: "mono", href: at(`/${kind}/${id}`) }, id);
}
