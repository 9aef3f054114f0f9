/** Under which versions and on which devices users meet the crash. */

import { el } from "../dom.js";
import { card, muted, table } from "../parts/layout.js";
import { at } from "../root.js";
import { capitalized, driverOf, figure } from "../words.js";

/** @typedef {import("../types.js").WholeBucket} WholeBucket */

/**
 * A link to the buckets that were seen with the same.
 *
 * @param {string} filter
 * @param {?string} name
 */
function filterLink(filter, name) {
  const query = new URLSearchParams({ state: "all", [filter]: name ?? "" });
  return name ? el("a", { href: at(`/?${query}`) }, name) : muted("unknown");
}

/** @param {WholeBucket} bucket */
export function versionsCard(bucket) {
  const rows = bucket.versions.map(({ subject, name, version, count }) =>
    [capitalized(subject), filterLink(subject, name), version || muted("unknown"), figure(count)]);

  return rows.length > 0 && card({ id: "versions", title: "Versions affected" },
    table(["Of", "Name", "Version", "Crashes"], rows));
}

/** @param {WholeBucket} bucket */
export function usersDevicesCard(bucket) {
  const rows = bucket.devices.map((row) =>
    [filterLink("device", row.device), filterLink("driver", driverOf(row)), figure(row.count)]);

  return rows.length > 0 && card({ id: "users", title: "Users' devices" },
    table(["Device", "Driver", "Crashes"], rows));
}
