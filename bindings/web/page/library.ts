// The user's games, which are stored first and then reviewed one by one in the background.

import type { GameEntry, Reviews } from "../engine/calls.js";
import type { Remote } from "../engine/remote.js";
import type { Engines } from "./engines.js";
import type { Source } from "./files.js";
import { say } from "./messages.js";
import { causeOf, launch, refusal, tell } from "./notice.js";
import { Shelf } from "./storage.js";

export interface StoredGame extends GameEntry { name: string; review?: Reviews; annotated?: string }

const REVIEW_NODES = 60_000;
const MOST_GAMES = 1000;

export class Library {
  /** Oldest first. */
  games = new Map<string, StoredGame>();
  /** The game under review, and the share of it that is done. */
  underWay: { id: string; share: number } | undefined;
  onChange: () => void = () => undefined;
  onProgress: () => void = () => undefined;
  readonly #shelf = new Shelf<StoredGame>("games");
  readonly #failed = new Set<string>();
  readonly #otherTabs = new BroadcastChannel("idaten.games");
  /** The game to review before the others. */
  #wanted: string | undefined;
  #worker: Remote | undefined;
  #isWorking = false;

  constructor(private readonly engines: Engines) {
    this.#otherTabs.onmessage = () => { launch(this.load()); };
  }

  async load(): Promise<void> {
    this.games = new Map(await this.#shelf.all());
    this.onChange();
    launch(this.#work());
  }

  /** Has a game reviewed now, if it is waiting. */
  prefer(id: string): void {
    this.#wanted = id;
    if (this.underWay?.id !== id && this.#next()?.[0] === id) this.#abandon();
  }

  /** Returns the id of the first game that could be read. A bad file does not keep the others out. */
  async read(sources: Source[]): Promise<string | undefined> {
    const ids: string[] = [], remarks: string[] = [];
    for (const { name, bytes } of sources) {
      try {
        const { games, warnings } = this.engines.rules.call("read", {}, await bytes());
        if (this.games.size + games.length > MOST_GAMES) throw refusal("library-full", { most: MOST_GAMES });
        remarks.push(...warnings.map((warning) => `${name}: ${warning}`));
        for (const [index, game] of games.entries()) {
          if (game.moves) ids.push(await this.add(game, games.length > 1 ? `${name} #${index + 1}` : name));
          else remarks.push(`${name}: ${say("library-no-moves")}`);
        }
      } catch (error) {
        remarks.push(`${name}: ${causeOf(error)}`);
      }
    }
    tell(...new Set(remarks));
    return ids[0];
  }

  /** Returns its id. A game that is here already is not added again. */
  async add(entry: GameEntry, name: string): Promise<string> {
    const known = [...this.games].find(([, { game }]) => game === entry.game);
    if (known) return known[0];
    const id = `${new Date().toISOString()} ${String(this.games.size).padStart(4, "0")}`, game = { ...entry, name };
    await this.#shelf.put(id, game);
    this.games.set(id, game);
    this.#announce();
    launch(this.#work());
    return id;
  }

  async remove(id: string): Promise<void> {
    this.games.delete(id);
    if (this.underWay?.id === id) this.#abandon();
    await this.#shelf.remove(id);
    this.#announce();
  }

  #announce(): void {
    this.#otherTabs.postMessage(null);
    this.onChange();
  }

  /** Ends the review under way. Its game waits for another turn. */
  #abandon(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #next(): [string, StoredGame] | undefined {
    const waiting = [...this.games].filter(([id, { review }]) => !review && !this.#failed.has(id));
    return waiting.find(([id]) => id === this.#wanted) ?? waiting[0];
  }

  async #work(): Promise<void> {
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      while (this.#next()) {
        const worker = (this.#worker ??= await this.engines.startWorker()), next = this.#next();
        if (next) await this.#review(worker, ...next);
      }
    } finally {
      [this.#isWorking, this.underWay] = [false, undefined];
      this.#abandon();
    }
  }

  async #review(worker: Remote, id: string, stored: StoredGame): Promise<void> {
    this.underWay = { id, share: 0 };
    try {
      const findings = await worker.call("review", { game: stored.game, name: stored.name, nodes: REVIEW_NODES }, (share) => {
        this.underWay = { id, share };
        this.onProgress();
      });
      if (this.games.has(id)) {
        this.games.set(id, { ...stored, ...findings });
        await this.#shelf.put(id, { ...stored, ...findings });
      }
    } catch (error) {
      if (worker !== this.#worker) return;
      this.#failed.add(id);
      this.#abandon();
      tell(`${stored.name}: ${causeOf(error)}`);
    }
    this.underWay = undefined;
    this.#announce();
  }
}
