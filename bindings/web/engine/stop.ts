// Stopping a search. A worker reads no message while it searches, so it must be able to look at something.
//
// Shared memory serves where there is any. A page has none without special headers, so there the flag is a blob's URL:
// the worker can read it by a synchronous request until the host revokes it.

export type StopFlag = Int32Array | string;

/** A request takes a fraction of a millisecond. */
const POLL_MILLISECONDS = 15;

export function newFlag(): StopFlag {
  return typeof SharedArrayBuffer === "function" ? new Int32Array(new SharedArrayBuffer(4)) : URL.createObjectURL(new Blob());
}

/** It also frees the flag. */
export function raise(flag: StopFlag): void {
  if (typeof flag === "string") URL.revokeObjectURL(flag);
  else Atomics.store(flag, 0, 1);
}

export function watch(flag: StopFlag): () => boolean {
  if (typeof flag !== "string") return () => Atomics.load(flag, 0) !== 0;
  let isRaised = false, nextPoll = 0;
  return () => {
    if (!isRaised && performance.now() >= nextPoll) {
      isRaised = !canRead(flag);
      nextPoll = performance.now() + POLL_MILLISECONDS;
    }
    return isRaised;
  };
}

/** Throws if a flag that is down looks raised, which would cut every search short. */
export function prove(flag: StopFlag): void {
  if (watch(flag)()) throw new Error("the worker cannot read blob: URLs, so allow them in the connect-src of its Content-Security-Policy");
}

function canRead(url: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}
