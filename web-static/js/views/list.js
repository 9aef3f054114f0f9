/** The list of buckets. */

import { get } from "../api.js";
import { showBusy } from "../busy.js";
import { el, update } from "../dom.js";
import { badge, stateBadge } from "../parts/badges.js";
import { moment, muted, prose, table } from "../parts/layout.js";
import { trendLine } from "../parts/trend.js";
import { keepFresh } from "../refresh.js";
import { at } from "../root.js";
import { replaceAddress } from "../router.js";
import { capitalized, counted, figure } from "../words.js";
import {
  PAGE_SIZE, apiQuery, chosenPage, chosenState, filterBar, isFiltered, listAddress,
} from "./filters.js";
import { quotedCard } from "./quoted.js";
import { welcome } from "./welcome.js";

/** @typedef {import("../types.js").BucketPage} BucketPage */

/** @param {BucketPage} page */
function countInAllStates(page) {
  return Object.values(page.states).reduce((sum, count) => sum + count, 0);
}

/**
 * @param {BucketPage} page
 * @param {URLSearchParams} query
 */
function stateTabs(page, query) {
  const counts = Object.entries({ ...page.states, all: countInAllStates(page) });
  return el("nav", { class: "tabs", "aria-label": "States" }, counts.map(([state, count]) =>
    el("a", { href: listAddress({ state }), "aria-current": state === chosenState(query) },
      capitalized(state), badge(figure(count)))));
}

/** @param {import("../types.js").Bucket} bucket */
function bucketRow(bucket) {
  return [
    [
      el("a", { class: "bucket-link", href: at(`/buckets/${bucket.id}`) }, prose(bucket.title)),
      bucket.minimized && [" ", badge("reproducer")],
      el("p", { class: "excerpt" }, prose(bucket.cause ?? "Not triaged yet.")),
    ].flat(),
    trendLine(bucket.trend),
    el("b", {}, figure(bucket.count)),
    badge(bucket.blame ?? "unknown"),
    stateBadge(bucket),
    moment(bucket.last_seen),
  ];
}

/** @param {BucketPage} page */
function bucketTable(page) {
  const headings = ["Bucket", "Last 30 days", "Crashes", "Blame", "State", "Last seen"];
  return el("div", { class: "buckets" }, table(headings, page.buckets.map(bucketRow)));
}

/**
 * @param {BucketPage} page
 * @param {URLSearchParams} query
 */
function nothingFound(page, query) {
  const state = chosenState(query) === "all" ? "" : `${chosenState(query)} `;
  const others = countInAllStates(page);
  return el("div", { class: "nothing" },
    el("h2", {}, `No ${state}bucket${isFiltered(query) ? " matches" : "s"}`),
    muted(others > 0
      ? el("a", { href: listAddress({ state: "all" }) },
        `Show ${counted(others, "bucket")} in another state`)
      : el("a", { href: at("/?state=all") }, "Show all buckets")));
}

/**
 * @param {BucketPage} page
 * @param {number} number
 */
function pager(page, number) {
  const skipped = (number - 1) * PAGE_SIZE;
  const end = skipped + page.buckets.length;

  /** @type {(text: string, step: number) => HTMLElement} */
  const turn = (text, step) =>
    el("a", { class: "button small", href: listAddress({ page: number + step }) }, text);

  return el("nav", { class: "padded row spread", "aria-label": "Pages" },
    muted(`${figure(skipped + 1)} to ${figure(end)} of ${figure(page.total)}`),
    el("div", { class: "row" },
      number > 1 && turn("Previous", -1),
      end < page.total && turn("Next", 1)));
}

/** @type {import("../router.js").View} */
export async function listView({ query, left }) {
  const { devices } = await get("user-devices");
  const quoted = el("div", {});
  const results = el("div", {});

  /** @param {string} address */
  function changeQuery(address) {
    replaceAddress(address);
    query = new URLSearchParams(location.search);
  }

  /** @returns {Promise<BucketPage>} a page past the end gives way to the last */
  async function load() {
    const asked = query;
    const page = await get(`buckets?${apiQuery(asked)}`);
    const last = Math.max(1, Math.ceil(page.total / PAGE_SIZE));
    if (chosenPage(asked) <= last || asked !== query || left.aborted) {
      return page;
    }

    changeQuery(listAddress({ page: last > 1 && last }));
    return load();
  }

  /** @param {BucketPage} page */
  function show(page) {
    const isNew = countInAllStates(page) === 0 && !isFiltered(query);
    const hasRows = page.buckets.length > 0;
    filters.hidden = isNew;
    quoted.hidden = page.crashes.length === 0;
    results.className = isNew ? "" : "card";

    update(quoted, [quotedCard(page.crashes)]);
    update(results, isNew ? [welcome()] : [
      stateTabs(page, query),
      hasRows ? bucketTable(page) : nothingFound(page, query),
      hasRows && page.total > PAGE_SIZE && pager(page, chosenPage(query)),
    ]);
  }

  const filters = filterBar(query, devices, (address) => {
    if (!left.aborted) {
      changeQuery(address);
      showBusy(results, refresh());
    }
  });
  const refresh = await keepFresh(left, load, show);

  return el("div", { class: "stack" }, el("h1", {}, "Buckets"), filters, quoted, results);
}
