/** Fetches a report's exports, for the clipboard or as files. */

import { PREFIX, get, request } from "./api.js";
import { copy } from "./clipboard.js";
import { el } from "./dom.js";
import { announce, attempt } from "./notice.js";

/** @typedef {import("./types.js").Format} Format */

const BLOB_LIFE_MILLISECONDS = 60000;

/** @returns {Promise<Format[]>} */
export async function loadFormats() {
  return (await get("formats")).formats;
}

/** @param {Format} format */
export function isText(format) {
  return /^(text|message)\//.test(format.media_type);
}

/**
 * The same path names the export in the API and its view in the page.
 *
 * @param {string} report
 * @param {Format} format
 */
export function exportPath(report, format) {
  return `reports/${report}/exports/${format.name}`;
}

/**
 * @param {string} report
 * @param {Format} format
 */
export async function fetchExport(report, format) {
  const response = await request("GET", exportPath(report, format));
  return { contents: await response.blob(), dataFile: response.headers.get("Crashtool-Data-File") };
}

/**
 * Goes through a blob, so that a refusal is shown rather than saved as the file.
 *
 * @param {string} report
 * @param {Format} format
 */
export async function download(report, format) {
  const { contents, dataFile } = await fetchExport(report, format);
  const href = URL.createObjectURL(contents);
  el("a", { href, download: format.file_name }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFE_MILLISECONDS);

  if (dataFile) {
    el("a", { href: `${PREFIX}reports/${report}/data/${format.name}`, download: dataFile }).click();
    announce(`Keep ${dataFile} beside ${format.file_name}: it holds the program's data.`);
  }
}

/**
 * @param {string} report
 * @param {Format} format
 */
async function copyExport(report, format) {
  if (!isText(format)) {
    await copy(location.origin + PREFIX + exportPath(report, format), "the link");
    return;
  }

  const { contents, dataFile } = await fetchExport(report, format);
  const caveat = dataFile ? `; Download also gives ${dataFile}, which it needs` : "";
  await copy(await contents.text(), format.file_name + caveat);
}

/**
 * @param {string} report
 * @param {Format} format
 */
export function exportButtons(report, format) {
  /** @type {(text: string, action: typeof download) => HTMLElement} */
  const button = (text, action) => el("button", {
    class: "small",
    "aria-label": `${text}: ${format.file_name}`,
    click: attempt(() => action(report, format)),
  }, text);

  return [button(isText(format) ? "Copy" : "Copy link", copyExport), button("Download", download)];
}
