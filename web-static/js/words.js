/** Numbers, times and messages as people read them. */

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

const relativeTime = new Intl.RelativeTimeFormat("en");

/** The time as the API gives it, in seconds since 1970. */
export function now() {
  return Math.floor(Date.now() / 1000);
}

/** @param {number} time */
export function ago(time) {
  const seconds = time - now();
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? relativeTime.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
}

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** @param {number} number */
export function figure(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} one
 */
export function counted(number, one, many = `${one}s`) {
  return `${figure(number)} ${number === 1 ? one : many}`;
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {import("./types.js").UsersDevice} row */
export function driverOf({ driver, driver_version: version }) {
  return joined([driver, version]);
}

/** @param {import("./types.js").Application} row */
export function applicationOf({ application, application_version: version }) {
  return joined([application, version]);
}

/** @param {unknown} error */
export function complaint(error) {
  const message = error instanceof Error ? error.message : String(error);
  return capitalized(message).replace(/\.?$/, ".");
}

/**
 * The parts that are known, joined.
 *
 * @param {(string | false | null)[]} parts
 */
export function joined(parts, separator = " ") {
  return parts.filter(Boolean).join(separator);
}
