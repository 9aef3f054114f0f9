/** Loads all that a bucket's page shows. */

import { get } from "../api.js";
import { reportFilter } from "./latest.js";

/**
 * @typedef {object} Dossier
 * @property {import("../types.js").WholeBucket} bucket
 * @property {?import("../types.js").Report} report null where none is stored
 * @property {import("../types.js").ReportRow[]} reports
 * @property {import("../types.js").Job[]} jobs
 */

const MOST_REPORTS = 10;
const MOST_JOBS = 10;

/**
 * A report may be large, so it is asked for again only when something hints that it has changed.
 *
 * @param {string} bucketId
 * @param {?string} reportId null for whichever is the bucket's best
 * @returns {() => Promise<Dossier>}
 */
export function dossierLoader(bucketId, reportId) {
  /** @type {{hints: string, report: Dossier["report"]}} */
  let kept = { hints: "", report: null };

  /** @returns {Promise<Dossier>} */
  async function load() {
    // The jobs come first: what is read after a job has ended has its results.
    /** @type {Pick<Dossier, "jobs">} */
    const { jobs } = await get(`jobs?bucket=${bucketId}&limit=${MOST_JOBS}`);
    const [bucket, { reports }] = await Promise.all([
      get(`buckets/${bucketId}`),
      get(`reports?bucket=${bucketId}&limit=${MOST_REPORTS}&${reportFilter()}`),
    ]);

    const id = reportId ?? bucket.report;
    const endings = jobs.map((job) => job.ended);
    const isListed = reports.some((/** @type {{id: string}} */ row) => row.id === id);
    const { cause, blame, minimized } = bucket;
    const hints = JSON.stringify([id, bucket.id, isListed, cause, blame, minimized, endings]);
    if (hints !== kept.hints) {
      kept = { hints, report: id && await get(`reports/${id}`) };
    }

    // Triage may have moved the report, or merged its bucket into another.
    const present = reportId ? kept.report?.bucket : bucket.id;
    if (present && present !== bucketId) {
      bucketId = present;
      return load();
    }
    return { bucket, report: kept.report, reports, jobs };
  }
  return load;
}
