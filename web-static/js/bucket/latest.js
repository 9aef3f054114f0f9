/** A bucket's latest reports, of all its users or of those with one driver or device. */

import { showBusy } from "../busy.js";
import { el, update } from "../dom.js";
import { deviceSelects } from "../parts/device-selects.js";
import { card, moment, muted, padded } from "../parts/layout.js";
import { at } from "../root.js";
import { replaceAddress } from "../router.js";
import { applicationOf, driverOf, joined } from "../words.js";

/** The part of the address's query that chooses among the reports. */
export function reportFilter() {
  return new URLSearchParams([...new URLSearchParams(location.search)]
    .filter(([name]) => name === "driver" || name === "device"));
}

/**
 * @param {import("../types.js").ReportRow} row
 * @param {boolean} isShown
 */
function reportItem(row, isShown) {
  const href = at(`/reports/${row.id}${location.search}`);
  return el("li", {},
    el("div", { class: "row spread" },
      el("a", { class: "mono", href, "aria-current": isShown }, row.id),
      muted(moment(row.time))),
    el("p", { class: "muted", title: row.device },
      joined([applicationOf(row), driverOf(row)], " on ")));
}

/**
 * The card is made once, so that a refresh does not close a list that the reader has opened.
 *
 * @param {() => Promise<void>} refresh
 * @returns {(dossier: import("./loader.js").Dossier) => HTMLElement | false} brings it up to date
 */
export function latestCard(refresh) {
  const choices = el("form", { class: "stack tight" });
  const list = el("ul", { class: "stack tight" });
  const element = card({ id: "reports", title: "Latest reports" }, padded(choices, list));

  choices.addEventListener("change", () => {
    const chosen = [...new FormData(choices)].map(([name, value]) => [name, String(value)]);
    const query = String(new URLSearchParams(chosen.filter(([, value]) => value)));
    replaceAddress(joined([location.pathname, query], "?") + location.hash);
    showBusy(list, refresh());
  });

  return ({ bucket, report, reports }) => {
    const filter = reportFilter();
    const items = reports.map((row) => reportItem(row, row.id === report?.id));
    choices.hidden = bucket.devices.length < 2 && !String(filter);

    update(choices, deviceSelects(bucket.devices, filter));
    update(list, items.length > 0 ? items : [el("li", { class: "muted" }, "None is stored.")]);
    return bucket.count > 1 || !choices.hidden ? element : false;
  };
}
