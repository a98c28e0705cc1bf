// ShogiHome's engine.json, from what the built engine says of itself.

import { ask, startEngine } from "./built.js";

/** ShogiHome shows these options. The hash is capped for phones. @type {Record<string, number | undefined>} */
const SHOWN = { Strength: undefined, MultiPV: undefined, USI_Hash: 256, USI_Ponder: undefined, USI_OwnBook: undefined };
/** An id must never change. */
const STRENGTHS = [12, 24, 33, 42, 51];

export async function manifest() {
  const engine = await startEngine(), lines = await ask(engine, "usi", "usiok");
  engine.terminate();

  const after = (/** @type {string} */ start) => lines.find((line) => line.startsWith(start))?.slice(start.length) ?? "";
  const options = Object.entries(SHOWN).map(([name, cap]) => {
    const [type, , value, , min, , max] = after(`option name ${name} type `).split(" ");
    return type === "spin" ? { name, type, default: Number(value), min: Number(min), max: cap ?? Number(max) } : { name, type, default: value };
  });
  const weaker = STRENGTHS.map((Strength) => ({ id: `idaten-strength-${Strength}`, displayName: `Idaten ${Strength}/60`, values: { Strength } }));
  const presets = [{ id: "idaten", displayName: "Idaten" }, ...weaker];
  return { abi: "shogihome-wasm-engine/1", module: "idaten.js", moduleFormat: "esm", name: after("id name "), author: after("id author "), options, presets };
}
