/** The reader's unsaved changes to a verdict, with the values that they were made against. */

import { dropDraft, keepDraft, loadDraft } from "../drafts.js";

/**
 * @typedef {import("../types.js").Bucket} Bucket
 * @typedef {"state" | "fixed_in" | "duplicate_of" | "note" | "link"} Field
 * @typedef {Partial<Record<Field, string>>} Typed
 * @typedef {Partial<Record<Field | "reopened_by", ?string>>} Seen
 */

/** @type {(keyof Seen)[]} These make one decision: a change to one rests on them all. */
const DECISION = ["state", "fixed_in", "duplicate_of", "reopened_by"];

const STATE_OF_FIELD = new Map([["fixed_in", "fixed"], ["duplicate_of", "duplicate"]]);

export class VerdictDraft {
  /** @param {Bucket} bucket */
  constructor(bucket) {
    /** @type {{typed: Typed, seen: Seen}} */
    const { typed, seen } = loadDraft(bucket.id) ?? { typed: {}, seen: {} };
    this.bucket = bucket;
    this.typed = typed;
    this.seen = seen;
  }

  /** @param {Field} name */
  value(name) {
    return this.typed[name] ?? this.bucket[name] ?? "";
  }

  /**
   * @param {Field} name
   * @param {string} value
   */
  type(name, value) {
    this.typed[name] = value;
    if (value === (this.bucket[name] ?? "")) {
      delete this.typed[name];
    }
    this.keep(this.seen);
  }

  /** @param {Bucket} bucket triage may have moved the report, so it can have another id */
  follow(bucket) {
    dropDraft(this.bucket.id);
    this.bucket = bucket;
    this.keep(this.seen);
  }

  /** From now on the changes are made against the verdict as it stands. */
  acceptPresent() {
    this.keep({});
  }

  /**
   * @param {Typed} sent what was typed since then stays
   * @param {Bucket} bucket the server's answer
   */
  saved(sent, bucket) {
    for (const name of this.names()) {
      if (this.typed[name] === sent[name]) {
        delete this.typed[name];
      }
    }
    this.bucket = bucket;
    this.acceptPresent();
  }

  /** What is to be saved: trimmed, and without the fields that the chosen state hides. */
  changes() {
    const state = this.value("state");
    const shown = this.names().filter((name) => (STATE_OF_FIELD.get(name) ?? state) === state);
    return Object.fromEntries(shown.map((name) => [name, this.value(name).trim()]));
  }

  names() {
    return /** @type {Field[]} */ (Object.keys(this.typed));
  }

  /** @param {Seen} earlier holds for the fields that it has */
  keep(earlier) {
    const needed = this.names().flatMap((name) => DECISION.includes(name) ? DECISION : name);
    this.seen = Object.fromEntries(needed.map((name) =>
      [name, name in earlier ? earlier[name] : this.bucket[name]]));
    keepDraft(this.bucket.id, { typed: this.typed, seen: this.seen });
  }
}
