// Times the built package under node: nodes a second, and how long `stop` takes. docs/web.md has the results.
// Usage: node scripts/speed.js [NN.BIN]

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, startEngine } from "./built.js";

const positions = readFileSync(new URL("../../../src/cli/bench.sfen", import.meta.url), "utf8").split("\n").filter((line) => /^[^#]/.test(line));
const engine = await startEngine(), [, , network] = process.argv;
if (network) await engine.loadNetwork(readFileSync(network));
let nodes = 0, milliseconds = 0, slowestStop = 0;
for (const position of positions) {
  await ask(engine, `isready\nposition ${/^(sfen|startpos)/.test(position) ? "" : "sfen "}${position}\ngo infinite`, "info depth");
  await sleep(300);
  const start = performance.now(), [, count, time] = /nodes (\d+) .*time (\d+)/.exec((await ask(engine, "stop", "bestmove")).at(-2) ?? "") ?? [];
  [nodes, milliseconds, slowestStop] = [nodes + Number(count), milliseconds + Number(time), Math.max(slowestStop, performance.now() - start)];
}
engine.terminate();
console.log(`${Math.round((1000 * nodes) / milliseconds)} nodes a second; the slowest stop took ${slowestStop.toFixed(1)} ms`);
