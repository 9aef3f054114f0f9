/** A bucket's page, which shows its best report or the one that the address names. */

import { NOT_FOUND, get, hasStatus } from "../api.js";
import { actionBar } from "../bucket/actions.js";
import { usersDevicesCard, versionsCard } from "../bucket/affected.js";
import { causeCard } from "../bucket/cause.js";
import { detailsCard, seenCard } from "../bucket/circumstances.js";
import { devicesCard } from "../bucket/devices.js";
import { exportsCard } from "../bucket/exports.js";
import { argumentsCard, sourceCard } from "../bucket/kernel.js";
import { latestCard } from "../bucket/latest.js";
import { dossierLoader } from "../bucket/loader.js";
import { reproducerCard } from "../bucket/reproducer.js";
import { backtraceCard, callsCard } from "../bucket/trace.js";
import { verdictCard, verdictLine } from "../bucket/verdict.js";
import { el, update } from "../dom.js";
import { loadFormats } from "../exporting.js";
import { announce } from "../notice.js";
import { isActive, jobEntry } from "../parts/job.js";
import { prose } from "../parts/layout.js";
import { keepFresh } from "../refresh.js";
import { at } from "../root.js";
import { replaceAddress } from "../router.js";

/**
 * @typedef {import("../bucket/loader.js").Dossier} Dossier
 * @typedef {import("../types.js").Job} Job
 */

/**
 * @param {Dossier} dossier
 * @param {import("../types.js").Format[]} formats
 * @returns {HTMLElement[]}
 */
function findingCards({ bucket, report }, formats) {
  const affected = [versionsCard(bucket), usersDevicesCard(bucket)];
  const cards = !report ? [causeCard(null), ...affected] : [
    causeCard(report),
    sourceCard(report),
    argumentsCard(report),
    devicesCard(report),
    backtraceCard(report),
    callsCard(report),
    ...affected,
    reproducerCard(report, bucket),
    exportsCard(report, formats),
  ];
  return cards.flatMap((card) => card || []);
}

/** @param {HTMLElement[]} cards */
function contents(cards) {
  return el("nav", { class: "contents row", "aria-label": "Sections" },
    cards.map((card) => el("a", { href: `#${card.id}` }, card.ariaLabel)));
}

/**
 * Those under way, those that the reader has watched, and a failure that nothing has followed.
 *
 * @param {Job[]} jobs newest first
 * @param {Set<number>} watched
 */
function jobsToShow(jobs, watched) {
  jobs.filter(isActive).forEach((job) => watched.add(job.id));
  return jobs.filter((job) => watched.has(job.id) || (job === jobs[0] && job.state === "failed"));
}

/**
 * @param {AbortSignal} left
 * @param {() => Promise<Dossier>} load
 */
async function page(left, load) {
  const [formats, { devices }] = await Promise.all([loadFormats(), get("devices")]);
  const heading = el("div", { class: "stack tight" });
  const toolbar = el("div", { class: "row spread" });
  const jobList = el("div", { id: "jobs", class: "card" });
  const findings = el("div", { class: "stack" });
  const aside = el("aside", { class: "stack" });

  /** @type {Set<number>} */
  const watched = new Set();
  const controls = { formats, devices, watched, refresh: () => refresh() };

  /** @type {ReturnType<typeof verdictCard> | undefined} */
  let verdict;
  const latest = latestCard(controls.refresh);

  /** @param {Dossier} dossier */
  function show(dossier) {
    const { bucket, report } = dossier;
    const cards = findingCards(dossier, formats);
    const jobs = jobsToShow(dossier.jobs, watched);
    jobList.hidden = jobs.length === 0;
    verdict = verdict ?? verdictCard(bucket, controls.refresh);

    update(heading, [el("h1", {}, prose(bucket.title)), verdictLine(bucket, report)]);
    update(toolbar, [contents(cards), report && actionBar(report, controls)]);
    update(jobList, jobs.map((job) => jobEntry(job, controls)));
    update(findings, cards);
    update(aside, [
      seenCard(bucket),
      verdict(bucket),
      report && detailsCard(report),
      latest(dossier),
    ]);
  }

  /** @type {() => Promise<void>} */
  const refresh = await keepFresh(left, load, show, ({ jobs }) => jobs.some(isActive));
  return el("div", { class: "stack" },
    heading, toolbar, jobList, el("div", { class: "columns" }, findings, aside));
}

/** @type {import("../router.js").View} */
export function bucketView({ parts: [id], left }) {
  return page(left, dossierLoader(id, null));
}

/**
 * A crash that was only counted has no report, and leads to its bucket.
 *
 * @param {string} id
 * @param {AbortSignal} left
 * @param {unknown} absence the server's refusal of the report
 */
async function countedView(id, left, absence) {
  /** @type {import("../types.js").BucketPage} */
  const { crashes } = await get(`buckets?q=${id}&limit=1`);
  if (crashes.length !== 1 || left.aborted) {
    throw absence;
  }

  replaceAddress(at(`/buckets/${crashes[0].bucket}`));
  announce(`Crash ${crashes[0].id} was only counted. This is its bucket.`);
  return page(left, dossierLoader(crashes[0].bucket, null));
}

/** @type {import("../router.js").View} */
export function reportView({ parts: [id], left }) {
  return get(`reports/${id}`).then(
    (report) => page(left, dossierLoader(report.bucket, report.id)),
    (error) => hasStatus(error, NOT_FOUND) ? countedView(id, left, error) : Promise.reject(error));
}
