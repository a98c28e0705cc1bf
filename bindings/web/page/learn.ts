// Where one player loses their points, and their mistakes to try again.

import { button, html, redraw, setChildren } from "#review/dom.js";
import { percent } from "#review/review.js";
import type { Mistake, PlayerSummary } from "../engine/calls.js";
import type { Engines } from "./engines.js";
import { type Source, importer } from "./files.js";
import type { Library } from "./library.js";
import { say } from "./messages.js";
import { Retry } from "./retry.js";
import { type Screen, choice, columns, field } from "./screen.js";
import { Kept } from "./storage.js";

const keyOf = ({ sfen, played }: Mistake) => `${sfen} ${played}`;

function phaseTable({ phases }: PlayerSummary): HTMLElement {
  const total = phases.reduce((sum, { loss }) => sum + loss, 0) || 1;
  const head = ["phase", "share", "moves", "faults"].map((name) => html("th", { scope: "col" }, say(`player-${name}`)));
  const rows = phases.map(({ name, loss, moves, faults }) => html(
    "tr",
    {},
    html("th", { scope: "row" }, say(`phase-${name}`)),
    html("td", {}, html("progress", { value: loss / total }), ` ${percent(loss / total)}`),
    html("td", {}, String(moves)),
    html("td", {}, String(faults)),
  ));
  return html("table", { id: "phases" }, html("caption", {}, say("learn-where")), html("tr", {}, ...head), ...rows);
}

export class LearnScreen implements Screen {
  readonly #kept = new Kept("learn", () => ({ player: "", solved: [] as string[] }));
  #state = this.#kept.load();
  #parts: { left: HTMLElement; panel: HTMLElement; progress: HTMLElement } | undefined;
  #keys: string[] = [];
  #current: { key: string; retry: Retry } | undefined;

  constructor(private readonly engines: Engines, private readonly library: Library) {
    this.#kept.watch(() => { this.#state = this.#kept.load(); });
  }

  open(): HTMLElement {
    const parts = { left: html("div"), panel: html("div", { class: "stack" }), progress: html("p", { id: "waiting", class: "faint" }) };
    [this.#parts, this.#current] = [parts, undefined];
    this.library.onChange = () => { this.#draw(); };
    this.library.onProgress = () => undefined;
    this.#draw();
    const adder = importer(say("library-paste"), (sources) => this.take(sources));
    return columns([parts.left], html("section", { class: "side" }, parts.panel, parts.progress, adder));
  }

  close(): void {
    this.#parts = undefined;
  }

  async take(sources: Source[]): Promise<boolean> {
    return Boolean(await this.library.read(sources));
  }

  /** Those with the most games first, and the engine's own names last. */
  #names(): string[] {
    const counts = new Map<string, number>();
    for (const { black, white } of this.library.games.values()) {
      for (const name of [black, white]) if (name) counts.set(name, (counts.get(name) ?? 0) + Number(!/^Idaten \d+$/.test(name)));
    }
    return [...counts].sort(([, a], [, b]) => b - a).map(([name]) => name);
  }

  #keep(change: { player: string } | { solved: string[] }): void {
    this.#kept.save((this.#state = { ...this.#state, ...change }));
    this.#draw();
  }

  #draw(wanted = this.#current?.key): void {
    if (!this.#parts) return;
    const { left, panel, progress } = this.#parts, stored = [...this.library.games.values()], names = this.#names();
    const games = stored.flatMap(({ review }) => review?.games ?? []), waiting = stored.length - games.length;
    progress.textContent = waiting ? say("learn-waiting", { count: waiting }) : "";
    const player = names.includes(this.#state.player) ? this.#state.player : names[0];
    if (player === undefined) {
      setChildren(left, html("p", {}, say(stored.length ? "learn-no-names" : "learn-welcome")));
      setChildren(panel);
      return;
    }
    const summary = this.engines.rules.call("summary", { reviews: { games }, player }), { mistakes, games: count, wins, losses } = summary;
    const isSolved = (mistake: Mistake) => this.#state.solved.includes(keyOf(mistake));
    const current = mistakes.find((it) => keyOf(it) === wanted) ?? mistakes.find((it) => !isSolved(it)) ?? mistakes[0];
    this.#keys = mistakes.map(keyOf);
    this.#pose(current);
    const rows = mistakes.map((mistake) => {
      const row = button(html("span", {}, isSolved(mistake) ? "✓" : ""), () => {
        this.#draw(keyOf(mistake));
        left.scrollIntoView({ block: "nearest" });
      }, { "aria-current": String(mistake === current) });
      row.append(html("span", {}, `${mistake.ply}. ${mistake.played_japanese}`), html("span", { class: "faint" }, `${say(`phase-${mistake.phase}`)} −${percent(mistake.loss)}`));
      return row;
    });
    const scrolled = panel.querySelector(".list")?.scrollTop ?? 0, list = html("div", { id: "problems", class: "list" }, ...rows);
    redraw(
      panel,
      field(say("learn-player"), choice("player", names.map((name) => [name, name]), player, (name) => { this.#keep({ player: name }); })),
      html("h1", { id: "title" }, say("player-title", { name: player, games: count, wins, losses })),
      phaseTable(summary),
      rows.length > 0 && html("div", {}, html("h2", {}, say("player-problems")), list),
    );
    list.scrollTop = scrolled;
  }

  #pose(mistake: Mistake | undefined): void {
    if (mistake && keyOf(mistake) === this.#current?.key) return;
    this.engines.cancel();
    this.#current = mistake && {
      key: keyOf(mistake),
      retry: new Retry(this.engines, mistake, {
        solved: () => { this.#keep({ solved: [...new Set([...this.#state.solved, keyOf(mistake)])] }); },
        next: () => { this.#draw(this.#keys[(this.#keys.indexOf(keyOf(mistake)) + 1) % this.#keys.length]); },
      }),
    };
    if (this.#parts) redraw(this.#parts.left, this.#current?.retry.element ?? html("p", {}, say("learn-no-mistakes")));
  }
}
