/** Requests to the server. A path is what follows /api/v1/. */

export const PREFIX = "/api/v1/";
export const UNAUTHORIZED = 401;
export const CONFLICT = 409;
const NO_CONTENT = 204;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 where no answer came
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {string | object} [body] plain text, or an object to send as JSON
 */
export async function request(method, path, body) {
  const isText = typeof body === "string";
  const headers = {
    "Content-Type": isText ? "text/plain; charset=utf-8" : "application/json",
    // Another site cannot set this, so the server takes it as proof that we are its own page.
    "X-Requested-With": "crashtool",
  };

  const options = { method, headers, body: isText ? body : JSON.stringify(body) };
  const response = await fetch(PREFIX + path, options).catch(() => {
    throw new ApiError("the server does not answer; see that `crashtool serve` is running", 0);
  });
  if (response.ok) {
    return response;
  }

  const refusal = await response.json().catch(() => ({}));
  throw new ApiError(refusal.error ?? `the server answered ${response.status}`, response.status);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {string | object} [body]
 * @returns {Promise<any>} the answer's JSON, or null where it has none
 */
export async function send(method, path, body) {
  const response = await request(method, path, body);
  return response.status === NO_CONTENT ? null : response.json();
}

/** @param {string} path */
export function get(path) {
  return send("GET", path);
}
