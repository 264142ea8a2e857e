// Small helpers for the document. Text from the board only ever goes in as text.

/**
 * Returns the element with this id, and throws unless it has the expected type.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/** @param {string} id */
export const button = (id) => byId(id, HTMLButtonElement);

/**
 * Sets an element's text. Text that is the same is left alone, so that it can be selected while the
 * page polls.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Shows or hides an element.
 * @param {string} id
 * @param {boolean} isShown
 */
export function show(id, isShown) {
  byId(id, HTMLElement).hidden = !isShown;
}

/**
 * Creates an element with these children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(Node | string)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Returns a canvas's 2D drawing context.
 * @param {HTMLCanvasElement} canvas
 */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * Formats a whole number of any size, with commas between its thousands.
 * @param {string | number | bigint} count
 */
export const formatCount = (count) => BigInt(count).toLocaleString("en");

/**
 * Gives `take` the text of a form's field when it is entered, and shows any complaint that it
 * returns.
 * @param {HTMLInputElement} field
 * @param {(text: string) => string | undefined} take
 */
export function onEntry(field, take) {
  field.addEventListener("input", () => field.setCustomValidity(""));
  field.addEventListener("keydown", ({ key }) => key === "Escape" && field.blur());
  field.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    field.setCustomValidity(take(field.value) ?? "");
    if (field.reportValidity()) field.blur();
  });
}
