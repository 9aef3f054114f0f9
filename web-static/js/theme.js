/** Light or dark: the system's choice, unless the reader has made another. */

const STORAGE_KEY = "theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** A browser that keeps no data for sites throws at the very mention of its storage. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** @param {HTMLElement} button */
export function startTheme(button) {
  let choice = storage()?.getItem(STORAGE_KEY);
  const system = () => systemIsDark.matches ? "dark" : "light";
  const other = () => (choice || system()) === "dark" ? "light" : "dark";

  function apply() {
    document.documentElement.dataset.theme = choice || system();
    button.textContent = other() === "dark" ? "Dark theme" : "Light theme";
  }

  button.addEventListener("click", () => {
    choice = other() === system() ? "" : other();
    storage()?.setItem(STORAGE_KEY, choice);
    apply();
  });
  systemIsDark.addEventListener("change", apply);
  apply();
}
