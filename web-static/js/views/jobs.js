/** What the server is working on, and what it has done. */

import { get } from "../api.js";
import { el, update } from "../dom.js";
import { isActive, jobEntry } from "../parts/job.js";
import { muted } from "../parts/layout.js";
import { keepFresh } from "../refresh.js";

/** @typedef {import("../types.js").Job} Job */

/** @returns {Promise<Job[]>} those that run, however old, and then the newest */
async function loadJobs() {
  const [running, newest] = await Promise.all([get("jobs?state=running"), get("jobs")]);
  const byId = new Map([...running.jobs, ...newest.jobs].map((job) => [job.id, job]));
  return [...byId.values()];
}

function noJobs() {
  return el("div", { class: "nothing" },
    el("h2", {}, "No jobs yet"),
    muted("Each new bucket gets one for its triage. Replay and Minimize on its page start more."));
}

/** @type {import("../router.js").View} */
export async function jobsView({ left }) {
  const list = el("div", { class: "card" });
  const options = { namesReport: true, refresh: () => refresh() };

  /** @param {Job[]} jobs */
  function show(jobs) {
    update(list, jobs.length > 0 ? jobs.map((job) => jobEntry(job, options)) : [noJobs()]);
  }

  /** @type {() => Promise<void>} */
  const refresh = await keepFresh(left, loadJobs, show, (jobs) => jobs.some(isActive));

  return el("div", { class: "stack" }, el("h1", {}, "Jobs"), list);
}
