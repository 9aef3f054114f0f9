/** A job, with its progress while it runs and its log once it has ended. */

import { send } from "../api.js";
import { el } from "../dom.js";
import { attempt } from "../notice.js";
import { capitalized, complaint, duration, joined, now } from "../words.js";
import { badge, outcomeBadge } from "./badges.js";
import { idLink, moment, muted, prose } from "./layout.js";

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
    job.started > 0 && duration(seconds),
    job.attempts > 1 && `attempt ${job.attempts}`,
  ], ", ");
}

/** @param {import("../types.js").Replay} replay */
function outcomeLine(replay) {
  const { device, driver, version, hits, runs, detail } = replay;
  const release = joined([driver, version]);
  const more = joined([runs > 1 && `${hits} of ${runs} runs faulted`, detail], "; ");
  return el("p", { class: "outcome" },
    outcomeBadge(replay),
    ` on ${joined([device, release && `(${release})`])}`,
    more && el("span", { class: "muted" }, ": ", prose(more)));
}

/** @param {Job} job */
function output(job) {
  const text = (job.progress ?? "").replace(/^crashtool: /gm, "").trimEnd();
  if (job.state !== "running") {
    return text && el("details", {}, el("summary", {}, "Log"), el("pre", {}, text));
  }

  return [
    el("progress", { "aria-label": "Running" }),
    el("div", { class: "row spread muted" },
      el("pre", {}, text.split("\n").slice(-LIVE_LINES).join("\n")),
      timing(job)),
  ];
}

/**
 * @param {Job} job
 * @param {{refresh: () => Promise<void>, namesReport?: boolean}} options
 */
export function jobEntry(job, { refresh, namesReport }) {
  const click = attempt(() => send("DELETE", `jobs/${job.id}`).then(refresh));
  const cancel = { class: "small", "aria-label": `Cancel job ${job.id}`, click };

  return el("div", { class: "job padded stack tight", "data-key": job.id },
    el("div", { class: "row spread" },
      el("div", { class: "row" },
        badge(job.state),
        el("b", {}, joined([capitalized(job.kind), job.device], " on ")),
        namesReport && idLink("reports", job.report),
        !isActive(job) && muted(timing(job))),
      isActive(job) ? el("button", cancel, "Cancel") : muted(moment(job.ended))),
    job.replays.map(outcomeLine),
    job.state !== "done" && job.problem &&
      el("p", { class: "problem" }, prose(complaint(job.problem))),
    output(job));
}
