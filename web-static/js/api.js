/** Requests to the server. A path is what follows /api/v1/. */

import { at } from "./root.js";

export const PREFIX = at("/api/v1/");
export const UNAUTHORIZED = 401;
export const NOT_FOUND = 404;
export const CONFLICT = 409;
const NO_CONTENT = 204;
const PROXY_FAILURES = [502, 504];

const PATIENCE_SECONDS = 30;
const SILENCE = "the server does not answer; see that `crashtool serve` is running";

/** The window gets this event whenever the server no longer takes the browser's session. */
export const SIGNED_OUT = "signed-out";

class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 where no answer came
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {Response} response */
async function refusalOf(response) {
  const { status } = response;
  const { error } = await response.json().catch(() => ({}));
  const unexplained = PROXY_FAILURES.includes(status) ? SILENCE : `the server answered ${status}`;
  return new ApiError(error ?? unexplained, status);
}

/** @param {string} method */
function lateness(method) {
  const caveat = method === "GET" ? "" : ", but may still do what was asked";
  return `the server has not answered in ${PATIENCE_SECONDS} seconds${caveat}`;
}

/**
 * @template Answer
 * @param {string} method
 * @param {string} path
 * @param {string | object | undefined} body plain text, or an object to send as JSON
 * @param {(response: Response) => Answer | Promise<Answer>} read is under the time limit too
 */
async function exchange(method, path, body, read) {
  const isText = typeof body === "string";
  const headers = {
    "Content-Type": isText ? "text/plain; charset=utf-8" : "application/json",
    // Another site cannot set this, so the server takes it as proof that we are its own page.
    "X-Requested-With": "crashtool",
  };

  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PATIENCE_SECONDS * 1000);
  try {
    const response = await fetch(PREFIX + path,
      { method, headers, body: isText ? body : JSON.stringify(body), signal: deadline.signal });
    if (response.status === UNAUTHORIZED && !(method === "POST" && path === "session")) {
      dispatchEvent(new Event(SIGNED_OUT));
    }
    if (!response.ok) {
      throw await refusalOf(response);
    }
    return await read(response);
  } catch (error) {
    throw error instanceof ApiError ? error :
      new ApiError(deadline.signal.aborted ? lateness(method) : SILENCE, 0);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * For a file, which may take any time once it has begun to come.
 *
 * @param {string} path
 */
export function getFile(path) {
  return exchange("GET", path, undefined, (response) => response);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {string | object} [body]
 * @returns {Promise<any>} the answer's JSON, or null where it has none
 */
export function send(method, path, body) {
  return exchange(method, path, body,
    (response) => response.status === NO_CONTENT ? null : response.json());
}

/** @param {string} path */
export function get(path) {
  return send("GET", path);
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export function hasStatus(error, status) {
  return error instanceof ApiError && error.status === status;
}
