/** Keeps a view up to date for as long as it is shown. */

import { get } from "./api.js";
import { announceFailure } from "./notice.js";

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 4000;

/**
 * Loads and shows once, and then again and again. Only the first failure is the caller's.
 *
 * @template Data
 * @param {AbortSignal} left
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => void} show
 * @param {(data: Data) => boolean} [isBusy] whether more news is due soon
 * @returns {Promise<() => Promise<void>>} a function that refreshes at once
 */
export async function keepFresh(left, load, show, isBusy = () => false) {
  let timer = 0;
  let latestTurn = 0;

  /** @param {number} milliseconds */
  function schedule(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(() => document.hidden ? schedule(milliseconds) : refresh(), milliseconds);
  }

  async function takeTurn() {
    clearTimeout(timer);
    const turn = ++latestTurn;
    const data = await load();
    if (turn === latestTurn && !left.aborted) {
      show(data);
      schedule(isBusy(data) ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
    }
  }

  /** @param {unknown} error */
  function recover(error) {
    if (!left.aborted) {
      announceFailure(error);
      schedule(IDLE_MILLISECONDS);
    }
  }

  function refresh() {
    return takeTurn().catch(recover);
  }

  left.addEventListener("abort", () => clearTimeout(timer));
  await takeTurn();
  document.addEventListener("visibilitychange", () => document.hidden || refresh(),
    { signal: left });
  return refresh;
}

/**
 * For a view that asks for nothing more, and so would not learn that its session has ended.
 *
 * @param {AbortSignal} left
 */
export function watchSession(left) {
  return keepFresh(left, () => get("session"), () => {});
}
