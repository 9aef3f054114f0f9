/** Fetches a report's exports, for the clipboard or as files. */

import { PREFIX, get, getFile } from "./api.js";
import { copy } from "./clipboard.js";
import { el } from "./dom.js";
import { announce, attempt } from "./notice.js";

/** @typedef {import("./types.js").Format} Format */

const BLOB_LIFE_MILLISECONDS = 60000;

const SIDE_FILES = [
  { header: "Crashtool-Data-File", route: "data" },
  { header: "Crashtool-Module-File", route: "module" },
];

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
  const response = await getFile(exportPath(report, format));
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const beside = SIDE_FILES.flatMap(({ header, route }) => {
    const name = response.headers.get(header);
    return name ? [{ name, href: `${PREFIX}reports/${report}/${route}/${format.name}` }] : [];
  });

  return {
    contents: await response.blob(),
    name: /filename="(.+)"/.exec(disposition)?.[1] ?? format.file_name,
    beside,
    besideNames: beside.map(({ name }) => name).join(" and "),
  };
}

/**
 * Goes through a blob, so that a refusal is shown rather than saved as the file.
 *
 * @param {string} report
 * @param {Format} format
 */
export async function download(report, format) {
  const { contents, name, beside, besideNames } = await fetchExport(report, format);
  const href = URL.createObjectURL(contents);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFE_MILLISECONDS);

  for (const file of beside) {
    el("a", { href: file.href, download: file.name }).click();
  }
  if (besideNames) {
    announce(`Keep ${besideNames} beside ${name}, which reads from there.`);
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

  const { contents, name, besideNames } = await fetchExport(report, format);
  const caveat = besideNames && `; Download also gives ${besideNames}, which it needs`;
  await copy(await contents.text(), name + caveat);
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
