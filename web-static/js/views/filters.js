/** The search box and filters of the list, and the query of the address in which they live. */

import { el } from "../dom.js";
import { deviceSelects } from "../parts/device-selects.js";
import { select } from "../parts/forms.js";
import { at } from "../root.js";
import { capitalized, now } from "../words.js";

export const PAGE_SIZE = 50;
const MOST_PAGES = 1000000;
const SECONDS_IN_A_DAY = 86400;
const TYPING_PAUSE_MILLISECONDS = 200;

/** @type {{name: string, label: string, options: [string, string][]}[]} */
const CHOICES = [
  {
    name: "blame",
    label: "Blame",
    options: [["", "Any blame"], ["application", "Application"], ["driver", "Driver"],
      ["unknown", "Unknown"]],
  },
  {
    name: "kind",
    label: "Kind of fault",
    options: [["", "Any fault"], ["signal", "Signal"], ["device", "Device fault"],
      ["hang", "Hang"], ["failed-call", "Failed call"], ["failed-build", "Failed build"],
      ["finding", "Finding of a check"], ["mismatch", "Mismatch"], ["requested", "On request"]],
  },
  {
    name: "days",
    label: "Last seen",
    options: [["", "Any time"], ["1", "Last day"], ["7", "Last 7 days"], ["30", "Last 30 days"]],
  },
  {
    name: "sort",
    label: "Order",
    options: [["", "Last seen first"], ["count", "Most crashes first"],
      ["first_seen", "Newest first"]],
  },
];

/** These are set by links on a bucket's page. */
const NAMED = ["application"];

/**
 * The list's address with these changes, on its first page unless they name another.
 *
 * @param {Record<string, unknown>} changes
 */
export function listAddress(changes) {
  const present = Object.fromEntries(new URLSearchParams(location.search));
  const entries = Object.entries({ ...present, page: "", ...changes }).filter(([, value]) => value);
  const query = new URLSearchParams(entries.map(([name, value]) => [name, String(value)]));
  return at(entries.length > 0 ? `/?${query}` : "/");
}

/** @param {URLSearchParams} query */
export function chosenState(query) {
  return query.get("state") ?? "open";
}

/** @param {URLSearchParams} query */
export function chosenPage(query) {
  return Math.min(Math.max(1, parseInt(query.get("page") ?? "") || 1), MOST_PAGES);
}

/** @param {URLSearchParams} query */
export function isFiltered(query) {
  return ["q", "blame", "kind", "days", "driver", "device", ...NAMED]
    .some((name) => query.get(name));
}

/** @param {URLSearchParams} query the address's */
export function apiQuery(query) {
  const wanted = new URLSearchParams(query);
  wanted.set("limit", String(PAGE_SIZE));
  wanted.set("offset", String((chosenPage(query) - 1) * PAGE_SIZE));
  wanted.delete("state");

  if (chosenState(query) !== "all") {
    wanted.set("state", chosenState(query));
  }
  if (query.get("days")) {
    wanted.set("since", String(now() - Number(query.get("days")) * SECONDS_IN_A_DAY));
  }
  return wanted;
}

/**
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {(address: string) => void} apply
 */
function namedFilter(query, name, apply) {
  const button = el("button", { type: "button", title: "Remove this filter" },
    `${capitalized(name)}: ${query.get(name)} ×`);
  button.addEventListener("click", () => {
    button.remove();
    apply(listAddress({ [name]: "" }));
  });
  return button;
}

/**
 * @param {URLSearchParams} query
 * @param {import("../types.js").UsersDevice[]} devices
 * @param {(address: string) => void} apply
 */
export function filterBar(query, devices, apply) {
  const bar = el("form", { class: "filters row", role: "search" },
    el("input", {
      id: "search",
      name: "q",
      type: "search",
      value: query.get("q"),
      autocomplete: "off",
      placeholder: "Search ids, titles, causes, notes, versions",
      title: "Press / to search, and j or k to move through the list",
      "aria-label": "Search",
    }),
    NAMED.filter((name) => query.get(name)).map((name) => namedFilter(query, name, apply)),
    deviceSelects(devices, query),
    CHOICES.map(({ name, label, options }) =>
      select({ name, "aria-label": label }, options, query.get(name))));

  let timer = 0;
  function applyFields() {
    if (bar.isConnected) {
      const fields = Object.fromEntries(new FormData(bar));
      apply(listAddress({ ...fields, q: String(fields.q).trim() }));
    }
  }

  bar.addEventListener("submit", (event) => event.preventDefault());
  bar.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement) {
      applyFields();
    }
  });
  bar.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLInputElement) {
      clearTimeout(timer);
      timer = setTimeout(applyFields, TYPING_PAUSE_MILLISECONDS);
    }
  });
  return bar;
}
