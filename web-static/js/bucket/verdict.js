/** The maintainer's verdict on a bucket: its state, with a note and a link. */

import { CONFLICT, hasStatus, send } from "../api.js";
import { el } from "../dom.js";
import { announce } from "../notice.js";
import { badge, stateBadge } from "../parts/badges.js";
import { field, form, select } from "../parts/forms.js";
import { card, idLink, muted, padded } from "../parts/layout.js";
import { at } from "../root.js";
import { capitalized } from "../words.js";
import { VerdictDraft } from "./verdict-draft.js";

/**
 * @typedef {import("../types.js").Bucket} Bucket
 * @typedef {import("./verdict-draft.js").Field} Field
 */

const STATES = ["open", "fixed", "ignored", "duplicate"];
/** The server takes 64 KiB, which must hold the note before and after, in any script. */
const LONGEST_NOTE = 10000;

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
      muted("· ", el("a", { href: at(`/buckets/${bucket.id}`) }, "another report shows more")));
}

/** @param {VerdictDraft} draft */
function conflictText({ bucket, seen }) {
  const state = bucket.reopened_by ? `reopened by ${bucket.reopened_by}` : bucket.state;
  const present = [
    "state" in seen && `its state is ${state}`,
    "note" in seen && seen.note !== bucket.note && `its note is "${bucket.note ?? ""}"`,
    "link" in seen && seen.link !== bucket.link && `its link is "${bucket.link ?? ""}"`,
  ];
  return `the verdict has changed meanwhile: ${present.filter(Boolean).join(", ")}. ` +
    "Nothing was saved; save again to put yours in its place";
}

/**
 * Sends only what the reader has changed, and only if nobody else has changed the same.
 *
 * @param {VerdictDraft} draft
 */
async function save(draft) {
  const path = `buckets/${draft.bucket.id}`;
  const sent = { ...draft.typed };
  try {
    draft.saved(sent, await send("PATCH", path, { ...draft.changes(), expected: draft.seen }));
  } catch (error) {
    if (!hasStatus(error, CONFLICT)) {
      throw error;
    }

    draft.follow(await send("GET", path));
    const text = conflictText(draft);
    draft.acceptPresent();
    throw new Error(text);
  }
}

/**
 * The card is made once, so that a refresh takes neither the text nor the cursor from the reader.
 *
 * @param {Bucket} first
 * @param {() => Promise<void>} refresh
 * @returns {(bucket: Bucket) => HTMLElement} gives the card, brought up to date
 */
export function verdictCard(first, refresh) {
  const draft = new VerdictDraft(first);
  const controls = {
    state: select({ name: "state" }, STATES.map((name) => [name, capitalized(name)])),
    fixed_in: el("input", { name: "fixed_in", placeholder: "2.1, or PoCL 7.1" }),
    duplicate_of: el("input", { name: "duplicate_of", placeholder: "a bucket's id, or its start" }),
    note: el("textarea", { name: "note", rows: 2, maxlength: LONGEST_NOTE }),
    link: el("input", { name: "link", placeholder: "https://" }),
  };
  const names = /** @type {Field[]} */ (Object.keys(controls));
  const fixedIn = field("Fixed in", controls.fixed_in);
  const original = field("Duplicate of", controls.duplicate_of);

  function showDraft() {
    for (const name of names) {
      if (controls[name].value !== draft.value(name)) {
        controls[name].value = draft.value(name);
      }
    }
    fixedIn.hidden = controls.state.value !== "fixed";
    original.hidden = controls.state.value !== "duplicate";
  }

  for (const name of names) {
    controls[name].addEventListener(name === "state" ? "change" : "input", () => {
      draft.type(name, controls[name].value);
      showDraft();
    });
  }

  const fields = [
    field("State", controls.state),
    fixedIn,
    original,
    field("Note", controls.note),
    field("Link", controls.link),
  ];
  const element = card({ id: "verdict", title: "Verdict" },
    padded(form(fields, el("button", {}, "Save"), async () => {
      await save(draft).finally(refresh);
      announce("Saved.");
    })));

  return (bucket) => {
    draft.follow(bucket);
    showDraft();
    return element;
  };
}
