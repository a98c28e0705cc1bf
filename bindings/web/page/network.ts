// Choosing the network.

import { button, html } from "#review/dom.js";
import type { Engines } from "./engines.js";
import { bytesOf, fileButton } from "./files.js";
import { say } from "./messages.js";
import { launch, refusal, tell } from "./notice.js";

const MOST_MEBIBYTES = 1024;

export function networkChooser(engines: Engines, onChange: () => void): HTMLElement {
  async function choose(files: File[]): Promise<void> {
    // Progress weights are far smaller than their network.
    const [network, progress, ...more] = files.sort((a, b) => b.size - a.size);
    if (more.length) throw refusal("network-too-many");
    const bytes = (file: File) => bytesOf(file, MOST_MEBIBYTES);
    await engines.chooseNetwork(network && { name: network.name, bytes: await bytes(network), progress: progress && (await bytes(progress)) });
    tell();
    onChange();
  }
  const name = engines.networkName;
  return html(
    "details",
    { id: "network" },
    html("summary", {}, say("network", { name: name ?? say("network-built-in") })),
    html("p", {}, say("network-help")),
    html(
      "div",
      { class: "actions" },
      fileButton("network-file", say("file-open"), choose),
      name !== undefined && button(say("network-reset"), () => { launch(choose([])); }, { id: "network-reset" }),
    ),
  );
}
