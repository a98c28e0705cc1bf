// Making elements. Text is only ever set as text, so nothing from a record can become markup.

/** @typedef {(id: string, values?: Record<string, string | number>) => string} Say */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  setChildren(element, ...children);
}

/** @param {Element} element @param {Child[]} children */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== false && child !== null && child !== undefined));
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name @param {Attributes} attributes @param {Child[]} children
 */
export function html(name, attributes = {}, ...children) {
  const element = document.createElement(name);
  // Without this, a page in English may draw kanji in their Chinese forms.
  if (children.some((child) => typeof child === "string" && /[\u3040-\u9fff]/.test(child))) element.lang = "ja";
  fill(element, attributes, children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Name
 * @param {Name} name @param {Attributes} attributes @param {Child[]} children
 */
export function svg(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  fill(element, attributes, children);
  return element;
}

/** @param {Child} label @param {() => void} action @param {Attributes} attributes */
export function button(label, action, attributes = {}) {
  return Object.assign(html("button", { type: "button", ...attributes }, label), { onclick: action });
}

/** Redraws part of a page, and gives the keyboard's focus to whatever takes the place of the control that had it.
 * @param {Element} element @param {Child[]} children */
export function redraw(element, ...children) {
  const controls = () => [...element.querySelectorAll("button, input, select, textarea")];
  const { activeElement } = document, place = activeElement ? controls().indexOf(activeElement) : -1;
  setChildren(element, ...children);
  const heirs = [controls().find((it) => it.id && it.id === activeElement?.id), controls()[place], ...controls()];
  const heir = heirs.find((it) => it && !it.matches(":disabled"));
  if (place >= 0 && heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}
