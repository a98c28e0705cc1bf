// What the four screens have in common.

import { type Child, button, html } from "#review/dom.js";
import type { Source } from "./files.js";

export interface Screen {
  /** Makes the screen in the current language, and takes up any work. */
  open(): HTMLElement;
  close?(): void;
  /** Returns whether any of it could be read. */
  take?(sources: Source[]): Promise<boolean>;
  onKey?(event: KeyboardEvent): void;
}

export function columns(board: Child[], side: HTMLElement): HTMLElement {
  return html("div", { class: "columns" }, html("section", {}, ...board), side);
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

export function choice(id: string, options: [value: string, label: string][], chosen: string, onChoose: (value: string) => void): HTMLElement {
  const select = html("select", { id }, ...options.map(([value, label]) => html("option", { value, selected: value === chosen }, label)));
  select.onchange = () => { onChoose(select.value); };
  return select;
}

export function tick(id: string, label: string, checked: boolean, onChange: (checked: boolean) => void): HTMLElement {
  const input = html("input", { id, type: "checkbox", checked });
  input.onchange = () => { onChange(input.checked); };
  return html("label", { class: "tick" }, input, label);
}

/** Moves as buttons. `show` gets how many of them to play. */
export function moveButtons(japanese: string[], current: number, show: (plies: number) => void): HTMLElement[] {
  return japanese.map((text, index) => button(text, () => { show(index + 1); }, { class: "move", "aria-current": String(current === index + 1) }));
}
