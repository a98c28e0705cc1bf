// One instance of the module, on the calling thread. `src/lib.rs` is the other side.

import { type Arguments, Failure, type Name, type Reply, type Result } from "./calls.js";

interface Exports { memory: WebAssembly.Memory; input(length: number): number; run(jsonLength: number): void }

export interface Request { call: Name; arguments: object; file?: Uint8Array }

/** Under node, `fetch` refuses a `file:` URL. */
export async function compile(url: URL): Promise<WebAssembly.Module> {
  if (url.protocol === "file:") return WebAssembly.compile(await process.getBuiltinModule("fs").promises.readFile(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url.href}: ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

export class Core {
  #exports!: Exports;
  #onReply: (reply: Reply) => void = () => undefined;
  #wantsStop = () => false;
  /** A trap leaves the module's state half changed. */
  #crash: Failure | undefined;

  static async start(module: WebAssembly.Module): Promise<Core> {
    const core = new Core(), decoder = new TextDecoder();
    const host = {
      now_ms: () => performance.now(),
      wants_stop: () => core.#wantsStop(),
      reply(start: number, length: number) {
        core.#onReply(JSON.parse(decoder.decode(core.#bytes(start, length))) as Reply);
      },
    };
    core.#exports = (await WebAssembly.instantiate(module, { host })).exports as unknown as Exports;
    core.call("seed", { seed: Math.floor(Math.random() * 2 ** 32) });
    return core;
  }

  /** Gives `onReply` any progress, and then a result or a failure. */
  run({ call, arguments: values, file = new Uint8Array() }: Request, onReply: (reply: Reply) => void, wantsStop = () => false): void {
    [this.#onReply, this.#wantsStop] = [onReply, wantsStop];
    const json = new TextEncoder().encode(JSON.stringify({ ...values, call }, wellFormed));
    const start = this.#crash ? 0 : this.#exports.input(json.length + file.length);
    if (!start) {
      onReply({ failure: (this.#crash ?? Failure.of("there is not enough memory")).reason });
      return;
    }
    this.#bytes(start, json.length).set(json);
    this.#bytes(start + json.length, file.length).set(file);
    try {
      this.#exports.run(json.length);
    } catch (error) {
      this.#crash = Failure.of(`the engine has crashed, and must be started again (${String(error)})`);
      onReply({ failure: this.#crash.reason });
    }
  }

  /** For the calls that take no time. */
  call<N extends Name>(call: N, values: Arguments<N>, file?: Uint8Array): Result<N> {
    const replies: Reply[] = [];
    this.run({ call, arguments: values, file }, (reply) => replies.push(reply));
    const last = replies.at(-1);
    if (last && "result" in last) return last.result as Result<N>;
    throw last && "failure" in last ? new Failure(last.failure) : Failure.of("the engine gave no result");
  }

  #bytes(start: number, length: number): Uint8Array {
    // Addresses above 2 GiB arrive as negative numbers.
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length);
  }
}

/** Rust's strings cannot hold half of a surrogate pair. */
function wellFormed(_: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}
