/** The box that takes a pasted backtrace. */

import { send } from "../api.js";
import { el, update } from "../dom.js";
import { dropDraft, keepDraft, loadDraft } from "../drafts.js";
import { announce } from "../notice.js";
import { field, form } from "../parts/forms.js";
import { card, idLink, muted, table } from "../parts/layout.js";
import { watchSession } from "../refresh.js";
import { at } from "../root.js";
import { navigate } from "../router.js";
import { counted } from "../words.js";

/** @typedef {import("../types.js").Pasted} Pasted */

const EXAMPLE = `Thread 3 "viewer" received signal SIGSEGV, Segmentation fault.
#0  0x00007ffff7fb91c4 in _pocl_kernel_blur_workgroup ()
#1  …`;

/** @param {Pasted[]} reports */
function foundCard(reports) {
  const rows = reports.map((report) => [
    el("a", { href: at(`/reports/${report.id}`) }, report.title),
    idLink("buckets", report.bucket),
    report.is_new ? "now" : "before",
  ]);
  return card({ id: "found", title: `Found ${counted(reports.length, "crash", "crashes")}` },
    table(["Crash", "Bucket", "Stored"], rows));
}

/** @type {import("../router.js").View} */
export async function pasteView({ left }) {
  await watchSession(left);
  const found = el("div", { "aria-live": "polite" });
  const box = el("textarea", {
    name: "body",
    class: "mono",
    rows: 18,
    wrap: "off",
    spellcheck: "false",
    placeholder: EXAMPLE,
    required: true,
    autofocus: true,
  });
  box.value = loadDraft("paste") ?? "";
  box.addEventListener("input", () => keepDraft("paste", box.value));

  async function store() {
    /** @type {{reports: Pasted[]}} */
    const { reports } = await send("POST", "pastes", box.value);
    dropDraft("paste");
    if (reports.length !== 1) {
      update(found, [foundCard(reports)]);
      return;
    }

    await navigate(at(`/reports/${reports[0].id}`));
    announce(reports[0].is_new ? "Stored the crash." : "This crash was stored before.");
  }

  return el("div", { class: "stack" },
    el("h1", {}, "Paste a backtrace"),
    muted("What gdb, lldb, eu-stack, Valgrind, a sanitizer, LLVM or Python printed, or a whole ",
      "mail that quotes it. Each crash in it joins the bucket that it fits."),
    form([field("Backtrace", box)], el("button", { class: "primary" }, "Store the crash"), store),
    found);
}
