/** Makes and updates elements. A string only ever becomes a text node, never markup. */

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Child | Child[]} Content
 * @typedef {Record<string, ?(string | number | boolean | undefined | EventListener)>} Attributes
 */

// Control characters, and those with which a report could reorder the text around them.
// eslint-disable-next-line no-control-regex
const INVISIBLE = /[\x00-\x08\x0b\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g;

/** @type {WeakMap<Element, string>} */
const identities = new WeakMap();

/**
 * @param {Element} element
 * @param {Attributes} attributes a function listens for the event of its name
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, String(value));
    }
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content what is false, null or undefined is left out
 */
export function el(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  setAttributes(element, attributes);

  for (const child of content.flat()) {
    if (child) {
      element.append(typeof child === "string" ? child.replace(INVISIBLE, "\ufffd") : child);
    }
  }
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Node[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/** @param {string} id of an element of index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} parent
 * @param {?Element} lost the element that had the focus
 */
function restoreFocus(parent, lost) {
  if (!lost || lost.isConnected) {
    return;
  }

  const twin = [...parent.querySelectorAll(lost.tagName)].find((other) =>
    other.textContent === lost.textContent &&
    other.ariaLabel === lost.ariaLabel &&
    other.getAttribute("href") === lost.getAttribute("href"));
  if (twin instanceof HTMLElement) {
    twin.focus({ preventScroll: true });
  }
}

/**
 * Gives `parent` these children, but keeps each old one that was made just like a new one. What the
 * reader has unfolded, selected or typed so outlasts a refresh. A child with a `data-key` is kept
 * whatever it holds, and its own children are updated in turn.
 *
 * @param {Element} parent
 * @param {(Element | false | null)[]} children
 */
export function update(parent, children) {
  const focused = document.activeElement;
  const unwanted = new Set(parent.children);

  const wanted = children.flatMap((child) => child || []).map((child) => {
    const key = child.getAttribute("data-key");
    const identity = key ?? child.outerHTML;
    const kept = [...unwanted].find((old) => identities.get(old) === identity) ?? child;
    identities.set(kept, identity);
    unwanted.delete(kept);

    if (key) {
      update(kept, [...child.children]);
    }
    return kept;
  });

  unwanted.forEach((old) => old.remove());
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child) {
      parent.insertBefore(child, parent.children[index] ?? null);
    }
  });
  restoreFocus(parent, focused);
}
