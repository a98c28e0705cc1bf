// The form that starts a game.

import { button, html } from "#review/dom.js";
import type { Side } from "#review/review.js";
import type { Result } from "../engine/calls.js";
import { language, say } from "./messages.js";
import { choice, field } from "./screen.js";

export interface Setup { start: string; side: Side; strength: number; name: string }

const FULL_STRENGTH = 60;
/** Where each description starts. */
const BANDS: [number, string][] = [[FULL_STRENGTH, "full"], [45, "very-strong"], [33, "strong"], [21, "casual"], [0, "beginner"]];

export function firstSetup(): Setup {
  return { start: "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1", side: "black", strength: 21, name: "" };
}

export function setupForm(handicaps: Result<"handicaps">, setup: Setup, onStart: (setup: Setup) => void): HTMLElement {
  const slider = html("input", { id: "strength", type: "range", min: 0, max: FULL_STRENGTH, value: setup.strength });
  const strength = field("", slider), name = html("input", { id: "name", value: setup.name, placeholder: say("play-you"), maxlength: 40 });
  const describe = () => {
    const band = BANDS.find(([least]) => slider.valueAsNumber >= least)?.[1] ?? "beginner";
    strength.firstElementChild?.replaceChildren(say("setup-strength", { strength: slider.valueAsNumber, band: say(`setup-${band}`) }));
  };
  slider.oninput = describe;
  describe();
  const starts = handicaps.map((handicap): [string, string] => [handicap.sfen, handicap[language]]);
  const sides = ["black", "white"].map((side): [string, string] => [side, say(`setup-${side}`)]);
  const start = () => { onStart({ ...setup, strength: slider.valueAsNumber, name: name.value.trim() }); };
  return html(
    "div",
    { class: "card stack" },
    html("h2", {}, say("setup")),
    strength,
    html(
      "div",
      { class: "pair" },
      field(say("setup-handicap"), choice("handicap", starts, setup.start, (sfen) => { setup.start = sfen; })),
      field(say("setup-side"), choice("side", sides, setup.side, (side) => { setup.side = side as Side; })),
    ),
    field(say("setup-name"), name),
    html("div", { class: "actions" }, button(say("setup-start"), start, { id: "start", class: "primary" })),
  );
}
