/** Shortcuts: / goes to the search box, and j and k go down and up the list of buckets. */

/** @param {number} step */
function moveInList(step) {
  const links = [...document.querySelectorAll("a")].filter((link) => link.matches(".bucket-link"));
  const present = links.findIndex((link) => link === document.activeElement);
  links[Math.max(0, present + step)]?.focus();
}

/** @type {Map<string, () => void>} */
const SHORTCUTS = new Map([
  ["/", () => document.getElementById("search")?.focus()],
  ["j", () => moveInList(1)],
  ["k", () => moveInList(-1)],
]);

/** @param {KeyboardEvent} event */
export function handleShortcut(event) {
  const action = SHORTCUTS.get(event.key);
  const isTyping = document.activeElement?.matches("input, textarea, select");
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (action && !isTyping && !isChord && document.getElementById("search")) {
    event.preventDefault();
    action();
  }
}
