// ShogiHome's engine.json, from what the built engine says of itself.

/** ShogiHome shows these options. The hash is capped for phones. @type {Record<string, number | undefined>} */
const SHOWN = { Strength: undefined, MultiPV: undefined, USI_Hash: 256, USI_Ponder: undefined, USI_OwnBook: undefined };
/** An id must never change. */
const STRENGTHS = [12, 24, 33, 42, 51];

export async function manifest() {
  /** @type {unknown} */
  const built = await import(new URL("../dist/engine/idaten.js", import.meta.url).href);
  const engine = await /** @type {typeof import("../engine/index.js")} */ (built).default();
  /** @type {string[]} */
  const lines = [];
  await new Promise((resolve) => {
    engine.addMessageListener((line) => {
      if (line === "usiok") resolve(undefined);
      lines.push(line);
    });
    engine.postMessage("usi");
  });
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
