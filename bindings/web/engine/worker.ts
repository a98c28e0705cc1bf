// The worker. It gets the module, and then carries out requests in order.

import { Failure, type Reply } from "./calls.js";
import { Core, type Request } from "./core.js";
import { type StopFlag, prove, watch } from "./stop.js";

export type Order = { flag: StopFlag } & ({ module: WebAssembly.Module } | { request: Request });

interface Port { postMessage(reply: Reply): void; onmessage: ((event: { data: Order }) => void) | null }

const port = (typeof self === "undefined" ? process.getBuiltinModule("worker_threads").parentPort : self) as unknown as Port;
let core: Core | undefined;

async function obey(order: Order): Promise<void> {
  if ("module" in order) {
    prove(order.flag);
    core = await Core.start(order.module);
    port.postMessage({ result: null });
  } else {
    core?.run(order.request, (reply) => { port.postMessage(reply); }, watch(order.flag));
  }
}

port.onmessage = ({ data }) => {
  obey(data).catch((error: unknown) => { port.postMessage({ failure: Failure.of(error).reason }); });
};
