/** Where the crash happens in replays on our devices. */

import { badge, outcomeBadge } from "../parts/badges.js";
import { card, muted, padded, prose, table } from "../parts/layout.js";
import { joined } from "../words.js";

/** @param {import("../types.js").Replay} replay */
function replayRow(replay) {
  return [
    replay.device,
    joined([replay.driver, replay.version]),
    outcomeBadge(replay),
    replay.runs > 0 && `${replay.hits}/${replay.runs}`,
    muted(prose(replay.detail)),
  ];
}

/** @param {import("../types.js").Experiment} experiment */
function experimentRow({ change, outcome }) {
  return [prose(change), [badge(outcome), outcome === "passed" && " the fault goes away"]];
}

/** @param {import("../types.js").Report} report */
export function devicesCard(report) {
  const { replays, diagnosis, versions, call_count: callCount } = report;
  const experiments = diagnosis?.experiments ?? [];
  const remark = versions && joined([`It ${versions}.`, report.driver_verdict]);
  const head = { id: "devices", title: "Devices", remark };

  return callCount > 0 && card(head,
    replays.length > 0
      ? table(["Device", "Driver", "Outcome", "Hits", "Detail"], replays.map(replayRow))
      : padded(muted("Not replayed yet. Replay runs the recorded calls on each device here.")),
    experiments.length > 0 && table(["Experiment", "Outcome"], experiments.map(experimentRow)));
}
