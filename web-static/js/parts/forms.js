/** Fields, and forms that say why the server refused them. */

import { el } from "../dom.js";
import { complaint } from "../words.js";

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return el("label", {}, el("span", {}, label), control);
}

/**
 * @param {import("../dom.js").Attributes} attributes
 * @param {[string, string][]} options each a value and its text
 * @param {?string} [chosen]
 */
export function select(attributes, options, chosen) {
  return el("select", attributes,
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)));
}

/**
 * @param {HTMLElement[]} fields
 * @param {HTMLButtonElement} button
 * @param {(values: Record<string, FormDataEntryValue>) => Promise<unknown>} submit
 */
export function form(fields, button, submit) {
  const problem = el("p", { class: "problem", role: "alert" });
  const element = el("form", { class: "fields" }, fields, problem, el("div", {}, button));

  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = "";
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      problem.textContent = complaint(error);
    }
  });
  return element;
}
