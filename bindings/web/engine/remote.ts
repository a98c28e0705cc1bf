// An instance of the module in a worker, in a browser or under node.

import { type Arguments, Failure, type Name, type Progress, type Reply, type Result } from "./calls.js";
import type { Request } from "./core.js";
import { type StopFlag, newFlag, raise } from "./stop.js";
import type { Order } from "./worker.js";

interface Thread { postMessage(order: Order): void; terminate(): unknown }

interface Pending { flag: StopFlag; onProgress?: (progress: never) => void; resolve(result: unknown): void; reject(failure: Failure): void }

function spawn(url: URL, onReply: (reply: Reply) => void, onError: (error: unknown) => void): Thread {
  if (url.protocol === "file:") {
    // Some of the host's own flags, such as --input-type, would keep a worker from starting.
    return new (process.getBuiltinModule("worker_threads").Worker)(url, { execArgv: [] }).on("message", onReply).on("error", onError);
  }
  const worker = new Worker(url);
  worker.onmessage = (event: MessageEvent<Reply>) => { onReply(event.data); };
  worker.onerror = (event) => { onError(event.message || `cannot load ${url.href}`); };
  return worker;
}

export class Remote {
  /** The worker answers in order, so the first is the one under way. */
  readonly #pending: Pending[] = [];
  readonly #thread: Thread;
  #end: Failure | undefined;

  private constructor(script: URL) {
    this.#thread = spawn(script, (reply) => { this.#receive(reply); }, (error) => { this.terminate(error); });
  }

  static async start(module: WebAssembly.Module, script: URL): Promise<Remote> {
    const remote = new Remote(script);
    await remote.#order({ module }).catch((error: unknown) => {
      remote.terminate();
      throw error;
    });
    return remote;
  }

  async call<N extends Name>(call: N, values: Arguments<N>, onProgress?: (progress: Progress<N>) => void): Promise<Result<N>> {
    return (await this.#order({ request: { call, arguments: values } }, onProgress)) as Result<N>;
  }

  async loadNetwork(network: Uint8Array, progress: Uint8Array = new Uint8Array()): Promise<void> {
    const file = new Uint8Array(network.length + progress.length);
    file.set(network);
    file.set(progress, network.length);
    await this.#order({ request: { call: "network", arguments: { length: network.length }, file } });
  }

  /** Makes the calls so far end soon, with what they have. */
  stop(): void {
    for (const { flag } of this.#pending) raise(flag);
  }

  /** Fails the calls so far, and all later ones. */
  terminate(cause: unknown = "the engine has quit"): void {
    this.#end ??= Failure.of(cause);
    this.stop();
    this.#thread.terminate();
    for (const pending of this.#pending.splice(0)) pending.reject(this.#end);
  }

  #order(order: { module: WebAssembly.Module } | { request: Request }, onProgress?: (progress: never) => void): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#end) throw this.#end;
      const flag = newFlag();
      this.#thread.postMessage({ ...order, flag });
      this.#pending.push({ flag, onProgress, resolve, reject });
    });
  }

  #receive(reply: Reply): void {
    const pending = "progress" in reply ? this.#pending[0] : this.#pending.shift();
    if (!pending) return;
    if ("progress" in reply) {
      pending.onProgress?.(reply.progress as never);
      return;
    }
    raise(pending.flag);
    if ("result" in reply) pending.resolve(reply.result);
    else pending.reject(new Failure(reply.failure));
  }
}
