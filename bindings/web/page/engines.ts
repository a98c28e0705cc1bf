// The instances of the module: one on this thread for the rules, one worker for what the user waits for, and more on demand.

import type { Arguments, Name, Progress, Result } from "../engine/calls.js";
import { Core, compile } from "../engine/core.js";
import { Remote } from "../engine/remote.js";
import { causeOf, tell } from "./notice.js";
import { Shelf } from "./storage.js";

interface Network { name: string; bytes: Uint8Array; progress?: Uint8Array }

export class Engines {
  networkName: string | undefined;
  readonly #networks = new Shelf<Network>("network");
  #foreground: Promise<Remote>;
  /** Counts the calls and cancellations, so that a call can tell that it is no longer wanted. */
  #turn = 0;

  private constructor(readonly rules: Core, private readonly module: WebAssembly.Module) {
    this.#foreground = this.startWorker();
  }

  static async start(): Promise<Engines> {
    const module = await compile(new URL("idaten.wasm", import.meta.url));
    const engines = new Engines(await Core.start(module), module);
    await engines.#foreground;
    return engines;
  }

  /** A worker with the user's network. */
  async startWorker(): Promise<Remote> {
    const remote = await this.plainWorker();
    try {
      const network = await this.#networks.get("chosen");
      if (network) await remote.loadNetwork(network.bytes, network.progress);
      this.networkName = network?.name;
    } catch (error) {
      tell(causeOf(error));
    }
    return remote;
  }

  /** `undefined` is the built-in one. One that does not load changes nothing. */
  async chooseNetwork(network: Network | undefined): Promise<void> {
    const remote = await this.plainWorker();
    try {
      if (network) await remote.loadNetwork(network.bytes, network.progress);
      await (network ? this.#networks.put("chosen", network) : this.#networks.remove("chosen"));
    } catch (error) {
      remote.terminate();
      throw error;
    }
    this.cancel();
    (await this.#foreground).terminate();
    [this.#foreground, this.networkName] = [Promise.resolve(remote), network?.name];
  }

  /** Cancels the last call. It gives `undefined` if it is cancelled in turn. */
  async ask<N extends Name>(call: N, values: Arguments<N>, onProgress?: (progress: Progress<N>) => void): Promise<Result<N> | undefined> {
    const turn = ++this.#turn, remote = await this.#foreground, isWanted = () => turn === this.#turn;
    if (!isWanted()) return undefined;
    remote.stop();
    const result = await remote.call(call, values, (progress) => {
      if (isWanted()) onProgress?.(progress);
    }).catch((error: unknown) => {
      if (isWanted()) throw error;
      return undefined;
    });
    return isWanted() ? result : undefined;
  }

  cancel(): void {
    this.#turn++;
    void this.#foreground.then((remote) => { remote.stop(); });
  }

  /** A worker with the built-in network. */
  plainWorker(): Promise<Remote> {
    return Remote.start(this.module, new URL("idaten-worker.js", import.meta.url));
  }
}
