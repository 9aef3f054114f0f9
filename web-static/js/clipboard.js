/** Puts text on the clipboard. */

import { el } from "./dom.js";
import { announce } from "./notice.js";

/** @param {string} text */
function copyBySelecting(text) {
  const focused = document.activeElement;
  const field = el("textarea", { class: "skip" });
  field.value = text;

  document.body.append(field);
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();

  if (focused instanceof HTMLElement) {
    focused.focus();
  }
  if (!isCopied) {
    throw new Error("the browser did not allow copying; select the text or download it");
  }
}

/**
 * @param {string} text
 * @param {string} name what to call it once it is copied
 */
export async function copy(text, name) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Over plain HTTP, browsers have that interface only for loopback.
    copyBySelecting(text);
  }
  announce(`Copied ${name}.`);
}
