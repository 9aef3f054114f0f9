/** Stands in for any view while the browser has no session. */

import { send } from "../api.js";
import { el } from "../dom.js";
import { announce } from "../notice.js";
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

  async function signIn() {
    await send("POST", "session", { token: token.value.trim() });
    await reload();
    if (document.getElementById("sign-in")) {
      announce("The token is right, but the browser has not kept the cookie. Allow cookies here.");
    }
  }

  return el("div", { id: "sign-in", class: "narrow stack" },
    el("h1", {}, "Sign in"),
    muted("Open the link that ", mono("crashtool serve"), " printed when it started, ",
      "or make a token on the server's machine:"),
    command("crashtool token add admin"),
    form([field("Admin token", token)], el("button", { class: "primary" }, "Sign in"),
      signIn));
}
