// The npm package, which is also a `shogihome-wasm-engine/1` engine.

import { Failure } from "./calls.js";
import { compile } from "./core.js";
import { Remote } from "./remote.js";

export interface Options {
  /** The URL of `idaten.wasm` or `idaten-worker.js`, if they are not beside this file. A worker needs the page's origin. */
  locateFile?: (name: string) => string | URL;
  /** Hears of a crash, which is also sent as an `info string`. */
  printErr?: (line: string) => void;
}

export interface Engine {
  /** Sends a line of USI. */
  postMessage(line: string): void;
  /** The listener gets each line of the engine's. */
  addMessageListener(listener: (line: string) => void): void;
  removeMessageListener(listener: (line: string) => void): void;
  /**
   * Stops any search, and evaluates with these bytes of an `nn.bin` or `.idn` file from then on. `progress` is the
   * `progress.bin` of a network that has one. After a rejection, the engine keeps the network that it had.
   */
  loadNetwork(network: Uint8Array | ArrayBuffer, progress?: Uint8Array | ArrayBuffer): Promise<void>;
  /** Ends the worker, as `quit` does. No line comes after it. */
  terminate(): void;
}

const ENDS_SEARCH = ["stop", "gameover", "go"];

/** Starts an engine in a worker of its own. */
export default async function Idaten({ locateFile, printErr }: Options = {}): Promise<Engine> {
  const located = (name: string, beside: URL) => (locateFile ? new URL(locateFile(name), import.meta.url) : beside);
  // Bundlers look for URLs in just this form.
  const module = await compile(located("idaten.wasm", new URL("./idaten.wasm", import.meta.url)));
  const remote = await Remote.start(module, located("idaten-worker.js", new URL("./idaten-worker.js", import.meta.url)));
  const listeners = new Set<(line: string) => void>();
  // The searches that have not been answered, and whether the last of them is pondering.
  let searches = 0, isPondering = false, hasQuit = false;

  function emit(line: string): void {
    if (/^(bestmove|checkmate) /.test(line)) searches--;
    for (const listener of [...listeners]) if (!hasQuit) listener(line);
  }

  function terminate(): void {
    hasQuit = true;
    remote.terminate();
  }

  function send(line: string): void {
    const [command = "", ...rest] = line.trim().split(/\s+/);
    if (ENDS_SEARCH.includes(command) || (command === "ponderhit" && isPondering)) remote.stop();
    if (ENDS_SEARCH.includes(command) || command === "ponderhit") isPondering = command === "go" && rest.includes("ponder");
    if (command === "go" && rest[0] !== "perft") searches++;
    if (command === "quit") {
      terminate();
    } else if (command === "isready" && searches > 0) {
      // The worker would read it only after the search.
      queueMicrotask(() => { emit("readyok"); });
    } else {
      remote.call("usi", { line }, emit).catch((error: unknown) => {
        const { message } = Failure.of(error);
        if (!hasQuit) printErr?.(message);
        emit(`info string error: ${message}`);
        if (command === "go") emit(rest.includes("mate") ? "checkmate timeout" : "bestmove resign");
      });
    }
  }

  return {
    postMessage: (text) => { text.split("\n").forEach(send); },
    addMessageListener: (listener) => { listeners.add(listener); },
    removeMessageListener: (listener) => { listeners.delete(listener); },
    loadNetwork(network, progress) {
      remote.stop();
      return remote.loadNetwork(new Uint8Array(network), progress && new Uint8Array(progress));
    },
    terminate,
  };
}
