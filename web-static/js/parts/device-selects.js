/** The choice of a driver and of a device, among those that users' crashes were on. */

import { driverOf } from "../words.js";
import { select } from "./forms.js";

/**
 * @param {"driver" | "device"} name
 * @param {(?string)[]} known
 * @param {?string} chosen is offered even if it is not known
 */
function choice(name, known, chosen) {
  const values = [...new Set([...known, chosen].flatMap((value) => value || []))]
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

  /** @type {[string, string][]} */
  const options = values.map((value) => [value, value]);
  return select({ name, class: "names", "aria-label": `Users' ${name}` },
    [["", `Any ${name}`], ...options], chosen);
}

/**
 * @param {import("../types.js").UsersDevice[]} rows
 * @param {URLSearchParams} query
 */
export function deviceSelects(rows, query) {
  return [
    choice("driver", rows.flatMap((row) => [row.driver, driverOf(row)]), query.get("driver")),
    choice("device", rows.map((row) => row.device), query.get("device")),
  ];
}
