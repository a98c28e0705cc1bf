// The user's games, each as `idaten analyse` would show it, with free moves.

import { button, html, redraw, setChildren } from "#review/dom.js";
import { type Explorer, type Place, Review, players } from "#review/review.js";
import type { Engines } from "./engines.js";
import { type Source, importer, saveKif } from "./files.js";
import type { Library, StoredGame } from "./library.js";
import { say } from "./messages.js";
import { launch } from "./notice.js";
import { type Screen, choice } from "./screen.js";
import { Kept } from "./storage.js";

const LIVE_LINES = 3, LIVE_MILLISECONDS = 20_000;

export class ReviewScreen implements Screen {
  readonly #kept = new Kept<{ id: string; place?: Place }>("review", () => ({ id: "" }));
  readonly #explorer: Explorer;
  #id = this.#kept.load().id;
  #parts: { bar: HTMLElement; body: HTMLElement; adder: HTMLDetailsElement } | undefined;
  #shown: { game: StoredGame; review: Review } | undefined;

  constructor(private readonly engines: Engines, private readonly library: Library) {
    this.#explorer = {
      facts: (position) => engines.rules.call("position", { position }),
      analyse(position, onLines) {
        launch(engines.ask("search", { position, lines: LIVE_LINES, milliseconds: LIVE_MILLISECONDS }, onLines).then((answer) => {
          if (answer) onLines(answer.lines);
        }));
      },
      stop: () => { engines.cancel(); },
    };
  }

  open(): HTMLElement {
    const summary = html("summary", {}, say("library-add"));
    const adder = html("details", { id: "add", open: !this.library.games.size }, summary, importer(say("library-paste"), (sources) => this.take(sources)));
    const parts = { bar: html("div", { class: "actions bar" }), body: html("div"), adder };
    [this.#parts, this.#shown] = [parts, undefined];
    this.library.onChange = () => { this.#draw(); };
    this.library.onProgress = () => { this.#drawGame(); };
    this.#draw();
    return html("div", { class: "stack" }, parts.body, parts.bar, adder);
  }

  close(): void {
    this.#parts = this.#shown = undefined;
  }

  async take(sources: Source[]): Promise<boolean> {
    const id = await this.library.read(sources);
    if (id) this.choose(id);
    if (id && this.#parts) this.#parts.adder.open = false;
    return Boolean(id);
  }

  onKey(event: KeyboardEvent): void {
    this.#shown?.review.onKey(event);
  }

  choose(id: string): void {
    this.#id = id;
    this.library.prefer(id);
    this.#draw();
  }

  #draw(): void {
    if (!this.#parts) return;
    const { games } = this.library, { bar, adder } = this.#parts;
    if (!games.has(this.#id)) this.#id = [...games.keys()].at(-1) ?? "";
    const game = games.get(this.#id), id = this.#id;
    const options = [...games].reverse().map(([key, it]): [string, string] => [key, `${players(it, say)} · ${it.date ?? it.name}`]);
    const select = choice("games", options, id, (chosen) => { this.choose(chosen); });
    select.ariaLabel = say("review-game");
    adder.open ||= !game;
    bar.hidden = !game;
    redraw(
      bar,
      select,
      game && button(say("play-save"), () => {
        saveKif(game.name, this.engines.rules.call("kif", { game: game.annotated ?? game.game }));
      }, { id: "save" }),
      button(say("library-remove"), () => {
        if (confirm(say("library-remove-sure"))) launch(this.library.remove(id));
      }, { id: "remove" }),
    );
    this.#drawGame();
  }

  #drawGame(): void {
    const game = this.library.games.get(this.#id), reviewed = game?.review?.games[0], { underWay } = this.library;
    if (!this.#parts || (reviewed && game.game === this.#shown?.game.game)) return;
    this.engines.cancel();
    const id = this.#id, kept = this.#kept.load();
    this.#shown = reviewed && { game, review: new Review(reviewed, say, this.#explorer) };
    if (kept.id !== id) this.#kept.save({ id });
    this.#shown?.review.keepPlace(kept.id === id ? kept.place : undefined, (place) => { this.#kept.save({ id, place }); });
    const progress = html("progress", { value: underWay?.id === this.#id ? underWay.share : undefined });
    const waiting = game && html("div", { class: "card stack" }, html("h1", {}, players(game, say)), html("label", {}, say("library-reviewing"), progress));
    setChildren(this.#parts.body, this.#shown?.review.element ?? waiting ?? html("p", {}, say("review-welcome")));
  }
}
