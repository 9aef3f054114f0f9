/** The buttons that start jobs, and the one that fetches the reproducer. */

import { send } from "../api.js";
import { el } from "../dom.js";
import { download } from "../exporting.js";
import { attempt } from "../notice.js";
import { select } from "../parts/forms.js";
import { capitalized } from "../words.js";

/**
 * @typedef {object} Controls
 * @property {import("../types.js").Format[]} formats
 * @property {{name: string}[]} devices
 * @property {Set<number>} watched the jobs to show even once they have ended
 * @property {() => Promise<void>} refresh
 */

/**
 * @param {import("../types.js").Report} report
 * @param {Controls} controls
 */
export function actionBar(report, { formats, devices, watched, refresh }) {
  const cannotRun = report.call_count === 0;
  const title = cannotRun && "This report has no recorded calls to run.";

  /** @type {[string, string][]} */
  const names = devices.map(({ name }) => [name, name]);
  const device = select({ "aria-label": "Device", disabled: cannotRun, title },
    [["", "Any device"], ...names]);

  /** @param {string} kind */
  async function start(kind) {
    const wanted = { kind, report: report.id, device: (kind !== "triage" && device.value) || null };
    const job = await send("POST", "jobs", wanted);
    watched.add(job.id);
    await refresh();
  }

  /** @param {string} kind */
  const jobButton = (kind) =>
    el("button", { disabled: cannotRun, title, click: attempt(() => start(kind)) },
      capitalized(kind));

  const program = formats.find((format) => format.name === "c");
  return el("div", { class: "row", "data-report": report.id },
    device,
    jobButton("replay"),
    jobButton("minimize"),
    !report.diagnosis && !cannotRun && jobButton("triage"),
    report.reproducer && program &&
      el("button", { class: "primary", click: attempt(() => download(report.id, program)) },
        "Download reproducer"));
}
