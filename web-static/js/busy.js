/** Shows that a request is under way, and keeps it from being sent twice. */

/** @type {WeakMap<HTMLElement, Promise<unknown>>} */
const latestWork = new WeakMap();

/**
 * @param {HTMLElement} element is marked until the latest work that it was given has ended
 * @param {Promise<unknown>} work
 */
export function showBusy(element, work) {
  element.ariaBusy = "true";
  latestWork.set(element, work);
  return work.finally(() => {
    if (latestWork.get(element) === work) {
      element.ariaBusy = null;
    }
  });
}

/**
 * Does nothing while the button is still busy. It is not disabled, as that would take its focus.
 *
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} action
 */
export async function whileBusy(button, action) {
  if (!button.ariaBusy) {
    await showBusy(button, action());
  }
}

/**
 * A quick server has answered the first click of a double click before the second comes.
 *
 * @param {Event} click
 */
export function isRepeat(click) {
  return click instanceof MouseEvent && click.detail > 1;
}
