/** The maintainer's verdict on a bucket: its state, with a note and a link. */

import { send } from "../api.js";
import { el } from "../dom.js";
import { announce } from "../notice.js";
import { badge, stateBadge } from "../parts/badges.js";
import { field, form, select } from "../parts/forms.js";
import { card, idLink, muted, padded } from "../parts/layout.js";
import { capitalized } from "../words.js";

/** @typedef {import("../types.js").Bucket} Bucket */

const STATES = ["open", "fixed", "ignored", "duplicate"];

/**
 * @param {Bucket} bucket
 * @param {?import("../types.js").Report} report
 */
export function verdictLine(bucket, report) {
  const { link, reopened_by: reopenedBy, fixed_in: fixedIn, duplicate_of: original } = bucket;
  return el("div", { id: "standing", class: "row" },
    stateBadge(bucket),
    bucket.blame && bucket.blame !== "unknown" && badge(bucket.blame),
    muted("Bucket ", idLink("buckets", bucket.id)),
    reopenedBy && muted(`· it crashed again in ${reopenedBy}`),
    bucket.state === "fixed" && fixedIn && muted(`· fixed in ${fixedIn}`),
    original && muted("· a duplicate of ", idLink("buckets", original)),
    link && /^https?:\/\//.test(link) &&
      muted("· ", el("a", { href: link, rel: "noreferrer" }, link)),
    report && report.id !== bucket.report &&
      muted("· ", el("a", { href: `/buckets/${bucket.id}` }, "another report shows more")));
}

/**
 * @param {Bucket} bucket
 * @param {() => Promise<void>} refresh
 */
export function verdictCard(bucket, refresh) {
  const state = select({ name: "state" }, STATES.map((name) => [name, capitalized(name)]),
    bucket.state);

  /** @type {(name: "fixed_in" | "duplicate_of" | "link", placeholder: string) => HTMLElement} */
  const input = (name, placeholder) => el("input", { name, placeholder, value: bucket[name] });
  const fixedIn = field("Fixed in", input("fixed_in", "2.1, or PoCL 7.1"));
  const original = field("Duplicate of", input("duplicate_of", "a bucket's id"));

  function showFieldsOfState() {
    fixedIn.hidden = state.value !== "fixed";
    original.hidden = state.value !== "duplicate";
  }
  state.addEventListener("change", showFieldsOfState);
  showFieldsOfState();

  const fields = [
    field("State", state),
    fixedIn,
    original,
    field("Note", el("textarea", { name: "note", rows: 2 }, bucket.note)),
    field("Link", input("link", "https://")),
  ];
  return card({ id: "verdict", title: "Verdict" },
    padded(form(fields, el("button", {}, "Save"), async (values) => {
      await send("PATCH", `buckets/${bucket.id}`, values);
      await refresh();
      announce("Saved.");
    })));
}
