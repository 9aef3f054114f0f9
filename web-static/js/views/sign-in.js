/** Stands in for any view while the browser has no session. */

import { send } from "../api.js";
import { el } from "../dom.js";
import { command } from "../parts/code.js";
import { field, form } from "../parts/forms.js";
import { mono, muted } from "../parts/layout.js";
import { reload } from "../router.js";

export function signInView() {
  const token = el("input", {
    name: "token",
    type: "password",
    autocomplete: "off",
    required: true,
    autofocus: true,
  });

  return el("div", { id: "sign-in", class: "narrow stack" },
    el("h1", {}, "Sign in"),
    muted("Open the link that ", mono("crashtool serve"), " printed when it started, ",
      "or make a token on the server's machine:"),
    command("crashtool token add admin"),
    form([field("Admin token", token)], el("button", { class: "primary" }, "Sign in"),
      (values) => send("POST", "session", values).then(reload)));
}
