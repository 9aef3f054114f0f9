/** Fields, and forms that say why the server refused them. */

import { isRepeat, whileBusy } from "../busy.js";
import { el } from "../dom.js";
import { complaint } from "../words.js";
import { prose } from "./layout.js";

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
 * The server starts a refusal with the name of the field that it is about. That field is marked,
 * and goes by its label.
 *
 * @param {HTMLFormElement} element
 * @param {unknown} error
 */
function blameField(element, error) {
  const message = error instanceof Error ? error.message : "";
  const [start = "", name = ""] = /^(?:the )?(\w+)(?=:| must | is )/.exec(message) ?? [];
  const control = element.elements.namedItem(name);
  if (!(control instanceof HTMLElement)) {
    return complaint(error);
  }

  control.setAttribute("aria-invalid", "true");
  control.focus();
  const label = control.closest("label")?.firstElementChild?.textContent;
  return complaint(`“${label}”${message.slice(start.length)}`);
}

/**
 * @param {HTMLElement[]} fields
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} submit
 */
export function form(fields, button, submit) {
  const problem = el("div", { class: "problem", role: "alert" });
  const element = el("form", { class: "fields" }, fields, problem, el("div", {}, button));

  async function send() {
    problem.replaceChildren();
    element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    try {
      await submit();
    } catch (error) {
      problem.append(el("p", {}, prose(blameField(element, error))));
    }
  }

  button.addEventListener("click", (click) => isRepeat(click) && click.preventDefault());
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(button, send);
  });
  return element;
}
