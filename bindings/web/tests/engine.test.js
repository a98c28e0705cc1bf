// The built package, under node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import Idaten from "idaten";
import { ask } from "../scripts/built.js";

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const POSITIONS = readFileSync(inRepository("src/cli/bench.sfen"), "utf8").split("\n").filter((line) => /^[^#]/.test(line));
const native = (args, input) => execFileSync(inRepository("target/debug/idaten"), args, { input, encoding: "utf8", stdio: "pipe" });
const positionLine = (line) => (line.startsWith("position") ? line : `position ${/^(sfen|startpos)/.test(line) ? "" : "sfen "}${line}`);

async function start(t) {
  const engine = await Idaten(), lines = [];
  t.after(() => engine.terminate());
  engine.addMessageListener((line) => lines.push(line));
  return { engine, lines, ask: (text, last) => ask(engine, text, last) };
}

test("it has the native bench count and values", async (t) => {
  const { ask } = await start(t), values = [];
  let nodes = 0;
  await ask("setoption name USI_Hash value 16\nsetoption name USI_OwnBook value false\nisready", "readyok");
  for (const position of POSITIONS.map(positionLine)) {
    const replies = await ask(`isready\n${position}\neval\ngo depth 9`, "bestmove");
    values.push(replies.find((line) => line.startsWith("eval")));
    nodes += Number(/ nodes (\d+)/.exec(replies.at(-2))[1]);
  }
  assert.equal(nodes, parseInt(native(["bench", "--depth", "9"])));
  const script = `setoption name EvalDir value <internal>\n${POSITIONS.map((it) => `${positionLine(it)}\neval\n`).join("")}`;
  assert.deepEqual(values, native([], script).split("\n").filter((line) => line.startsWith("eval")));
});

test("a search goes on through isready, and ends at stop", async (t) => {
  const { ask, lines } = await start(t);
  await ask("position startpos\ngo infinite", "info depth");
  await ask("isready", "readyok");
  await sleep(50);
  assert(!lines.some((line) => line.startsWith("bestmove")));
  assert.match((await ask("stop", "bestmove")).at(-1), /^bestmove \d[a-i]\d[a-i]/);
  // That stop must not reach the next search.
  assert.match((await ask("setoption name USI_OwnBook value false\ngo depth 9", "bestmove")).at(-2), /^info depth 9 /);
});

test("pondering ends with one answer, by a hit or a stop", async (t) => {
  const { ask, lines } = await start(t);
  await ask("setoption name USI_OwnBook value false\nposition startpos\ngo ponder btime 0 wtime 0 byoyomi 100", "info depth");
  await ask("ponderhit", "bestmove");
  await ask("go ponder btime 0 wtime 0 byoyomi 100\nstop", "bestmove");
  await ask("isready", "readyok");
  assert.equal(lines.filter((line) => line.startsWith("bestmove")).length, 2);
});

test("go mate solves, and stops", async (t) => {
  const { ask } = await start(t);
  const solved = await ask("position sfen 3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1\ngo mate infinite", "checkmate");
  assert.equal(solved.at(-1), "checkmate 1f5b+ 4a5b S*4b");
  const stopped = await ask("position sfen 4k4/9/9/9/9/9/9/9/9 b B4G2S9P2rb2s4n4l9p 1\ngo mate infinite\nstop", "checkmate");
  assert.equal(stopped.at(-1), "checkmate timeout");
});

test("it loads a network from bytes, and keeps its own after a bad one", async (t) => {
  const { engine, ask } = await start(t), value = async () => (await ask(`${positionLine(POSITIONS[5])}\neval`, "eval")).at(-1);
  const before = await value(), own = readFileSync(inRepository("network/network.idn"));
  await assert.rejects(engine.loadNetwork(own.subarray(0, 9999)), /./);
  await assert.rejects(engine.loadNetwork(new Uint8Array()), /./);
  assert.equal(await value(), before);
  await engine.loadNetwork(own);
  assert.equal(await value(), before);
});

const data = process.env.IDATEN_TEST_DATA;
test("it gives the native values of the K-P network", { skip: !data || data === "none" }, async (t) => {
  const { engine, ask } = await start(t), positions = POSITIONS.map((it) => `${positionLine(it)}\neval\n`).join("");
  await engine.loadNetwork(readFileSync(`${data}/nnue/kp256/nn.bin`));
  const values = (await ask(`${positions}isready`, "readyok")).slice(0, -1);
  const expected = native([], `setoption name EvalDir value ${data}/nnue/kp256\n${positions}`).split("\n");
  assert.deepEqual(values, expected.filter((line) => line.startsWith("eval")));
});

test("a bad position is named, and the engine goes on", async (t) => {
  const { ask } = await start(t);
  assert.match((await ask("position startpos moves 7g7e \ud800\ngo depth 1", "bestmove")).join("\n"), /7g7e[^]*bestmove resign/);
  assert.notEqual((await ask("position startpos\ngo depth 1", "bestmove")).at(-1), "bestmove resign");
});

test("nothing comes after quit", async (t) => {
  const { engine, ask, lines } = await start(t);
  await ask("position startpos\ngo infinite", "info depth");
  const count = lines.length;
  engine.postMessage("quit\nisready\ngo depth 1");
  await sleep(100);
  assert.equal(lines.length, count);
});

test("the module is at most 3 MB under Brotli", () => {
  const module = readFileSync(new URL("../dist/engine/idaten.wasm", import.meta.url));
  assert(brotliCompressSync(module, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }).length <= 3e6);
});

test("both languages have the same messages, with the same variables", () => {
  const [english, japanese] = ["en", "ja"].map((language) => {
    const lines = readFileSync(new URL(`../page/${language}/page.ftl`, import.meta.url), "utf8").split("\n");
    return lines.map((line) => [line.split(" ")[0], line.match(/\$\w+/g)?.sort()]);
  });
  assert.deepEqual(japanese.map(([id]) => id), english.map(([id]) => id));
  assert.deepEqual(japanese.filter(([, names], at) => names?.some((name) => !english[at][1]?.includes(name))), []);
});
