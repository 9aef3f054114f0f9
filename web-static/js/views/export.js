/** One export, to be read before it is sent to anyone. */

import { el } from "../dom.js";
import { exportButtons, fetchExport, isText, loadFormats } from "../exporting.js";
import { idLink, muted, padded } from "../parts/layout.js";
import { watchSession } from "../refresh.js";

const MOST_SHOWN_BYTES = 1 << 20;

/** @type {import("../router.js").View} */
export async function exportView({ parts: [report, name], left }) {
  await watchSession(left);
  const format = (await loadFormats()).find((known) => known.name === name);
  if (!format || !isText(format)) {
    throw new Error(`there is no export '${name}' that can be read here`);
  }

  const { contents, name: fileName, besideNames } = await fetchExport(report, format);
  const text = await contents.slice(0, MOST_SHOWN_BYTES).text();

  return el("div", { class: "stack" },
    el("div", { class: "row spread" },
      el("div", {},
        el("h1", {}, fileName),
        muted("Of report ", idLink("reports", report),
          besideNames && `. It reads ${besideNames}.`)),
      el("div", { class: "row" }, exportButtons(report, format))),
    el("div", { class: "card" },
      el("pre", { class: "padded scrolls", tabindex: 0 }, text),
      contents.size > MOST_SHOWN_BYTES && padded(muted("The download has the rest."))));
}
