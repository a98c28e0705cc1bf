// What the page keeps on the device. docs/web.md has the format.

import { createStore, del, entries, get, set } from "idb-keyval";
import { causeOf, refusal, tell } from "./notice.js";

const VERSION = 1;

function unwrap(stored: unknown): object {
  const { version, ...value } = stored as { version?: unknown };
  if (version !== VERSION) throw refusal("storage-version");
  return value;
}

/** A small value in local storage, which is written at once, so that a reload cannot overtake it. */
export class Kept<T extends object> {
  readonly #key: string;

  /** `check` throws if a stored value cannot be used. */
  constructor(name: string, private readonly fresh: () => T, private readonly check: (value: T) => unknown = () => null) {
    this.#key = `idaten.${name}`;
  }

  load(): T {
    let text: string | null = null;
    try {
      text = localStorage.getItem(this.#key);
      const value = { ...this.fresh(), ...(text === null ? {} : unwrap(JSON.parse(text))) };
      this.check(value);
      return value;
    } catch (error) {
      // It would be overwritten by the next move.
      if (text !== null) localStorage.setItem(`${this.#key}.unread`, text);
      tell(causeOf(refusal("storage-unread", { cause: causeOf(error) })));
      return this.fresh();
    }
  }

  save(value: T): void {
    try {
      localStorage.setItem(this.#key, JSON.stringify({ version: VERSION, ...value }));
    } catch (error) {
      tell(causeOf(refusal("storage-unsaved", { cause: causeOf(error) })));
    }
  }

  /** Hears of what another tab has saved. */
  watch(onChange: () => void): void {
    addEventListener("storage", ({ key }) => {
      if (key === this.#key) onChange();
    });
  }
}

/** Large values, in IndexedDB. */
export class Shelf<T extends object> {
  readonly #store;

  constructor(name: string) {
    this.#store = createStore(`idaten.${name}`, name);
  }

  async all(): Promise<[string, T][]> {
    return (await entries<string>(this.#store)).map(([key, stored]) => [key, unwrap(stored) as T]);
  }

  async get(key: string): Promise<T | undefined> {
    const stored: unknown = await get(key, this.#store);
    return stored === undefined ? undefined : (unwrap(stored) as T);
  }

  async put(key: string, value: T): Promise<void> {
    await set(key, { version: VERSION, ...value }, this.#store).catch((error: unknown) => {
      throw refusal("storage-unsaved", { cause: causeOf(error) });
    });
  }

  remove(key: string): Promise<void> {
    return del(key, this.#store);
  }
}
