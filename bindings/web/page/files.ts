// Getting text and files from the user, and giving files back.

import { button, html } from "#review/dom.js";
import { say } from "./messages.js";
import { launch, refusal } from "./notice.js";

export interface Source { name: string; bytes: () => Promise<Uint8Array> }

const MOST_RECORD_MEBIBYTES = 16;

export async function bytesOf(file: Blob, mostMebibytes: number): Promise<Uint8Array> {
  if (file.size > mostMebibytes * 2 ** 20) throw refusal("file-too-large", { most: mostMebibytes });
  return new Uint8Array(await file.arrayBuffer());
}

function source(name: string, file: Blob): Source {
  return { name, bytes: () => bytesOf(file, MOST_RECORD_MEBIBYTES) };
}

const pasted = (text: string) => source(say("file-pasted"), new Blob([text]));

/** What was dropped or pasted. */
export function sourcesOf(transfer: DataTransfer): Source[] {
  const text = transfer.getData("text/plain");
  return transfer.files.length ? [...transfer.files].map((file) => source(file.name, file)) : text.trim() ? [pasted(text)] : [];
}

export function fileButton(id: string, label: string, onFiles: (files: File[]) => Promise<unknown>): HTMLElement {
  const input = html("input", { id, type: "file", multiple: true, hidden: true });
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    // Otherwise the same file could not be chosen again.
    input.value = "";
    if (files.length) launch(onFiles(files));
  };
  return html("span", {}, button(label, () => { input.click(); }), input);
}

/** A box to paste into, and a button for files. `take` says whether it took them, and only then is the box emptied. */
export function importer(label: string, take: (sources: Source[]) => Promise<boolean>): HTMLElement {
  const box = html("textarea", { id: "paste", rows: 3, placeholder: label, "aria-label": label, spellcheck: "false" });
  const read = async () => {
    if (!box.value.trim()) throw refusal("file-empty");
    if (await take([pasted(box.value)])) box.value = "";
  };
  const files = fileButton("files", say("file-open"), (chosen) => take(chosen.map((file) => source(file.name, file))));
  return html("div", { class: "importer" }, box, html("div", { class: "actions" }, button(say("file-read"), () => { launch(read()); }, { id: "read" }), files));
}

/** `.kifu` is KIF in UTF-8. */
export function saveKif(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: `${name.replace(/\.\w+$/, "")}.kifu` }).click();
  setTimeout(() => { URL.revokeObjectURL(href); }, 60_000);
}
