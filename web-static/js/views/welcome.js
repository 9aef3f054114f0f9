/** What the list shows before the first crash: the ways to get one here. */

import { el } from "../dom.js";
import { command } from "../parts/code.js";
import { card, muted, padded } from "../parts/layout.js";
import { ROOT, at } from "../root.js";

export function welcome() {
  const settings = [
    `export CRASHTOOL_SERVER=${location.origin}${ROOT}`,
    "export CRASHTOOL_TOKEN=the-submit-token",
    "export CRASHTOOL_CONSENT=data",
    "crashtool run -- ./your-program",
  ];

  return el("div", { class: "welcome stack" },
    el("h2", {}, "No crashes yet"),
    muted("The first one will appear here by itself, and be replayed, diagnosed and minimized."),
    card({ id: "here", title: "Catch one on the server's machine" },
      padded(command("crashtool run -- ./your-program"))),
    card({ id: "elsewhere", title: "Have other machines send theirs" },
      padded(
        muted("Make a token that can only submit:"),
        command("crashtool token add submit"),
        muted("Then, where the program runs:"),
        command(settings.join("\n")))),
    card({ id: "pasted", title: "Start from a backtrace that someone sent you" },
      padded(el("div", {},
        el("a", { class: "button", href: at("/paste") }, "Paste a backtrace")))));
}
