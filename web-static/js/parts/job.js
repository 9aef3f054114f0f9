/** A job, with its progress while it runs and its log once it has ended. */

import { send } from "../api.js";
import { el } from "../dom.js";
import { attempt } from "../notice.js";
import { capitalized, complaint, duration, joined, now } from "../words.js";
import { badge } from "./badges.js";
import { idLink, moment } from "./layout.js";

/** @typedef {import("../types.js").Job} Job */

const LIVE_LINES = 4;

/** @param {Job} job */
export function isActive(job) {
  return job.state === "queued" || job.state === "running";
}

/** @param {Job} job */
function timing(job) {
  const seconds = Math.max(0, (job.ended || now()) - job.started);
  return joined([
    job.state !== "queued" && job.started > 0 && duration(seconds),
    job.attempts > 1 && `attempt ${job.attempts}`,
  ], ", ");
}

/** @param {Job} job */
function output(job) {
  const text = (job.progress ?? "").replace(/^crashtool: /gm, "").trimEnd();
  if (job.state === "running") {
    return [
      el("progress", { "aria-label": "Running" }),
      el("pre", { class: "muted" }, text.split("\n").slice(-LIVE_LINES).join("\n")),
    ];
  }
  return text && el("details", {}, el("summary", {}, "Log"), el("pre", {}, text));
}

/**
 * @param {Job} job
 * @param {{refresh: () => Promise<void>, namesReport?: boolean}} options
 */
export function jobEntry(job, { refresh, namesReport }) {
  const cancel = attempt(() => send("DELETE", `jobs/${job.id}`).then(refresh));

  return el("div", { class: "job padded stack tight", "data-job": job.id },
    el("div", { class: "row spread" },
      el("div", { class: "row" },
        badge(job.state),
        el("b", {}, joined([capitalized(job.kind), job.device], " on ")),
        namesReport && idLink("reports", job.report),
        el("span", { class: "muted" }, timing(job))),
      isActive(job)
        ? el("button", { class: "small", click: cancel }, "Cancel")
        : el("span", { class: "muted" }, moment(job.ended))),
    job.state !== "done" && job.problem && el("p", { class: "problem" }, complaint(job.problem)),
    output(job));
}
