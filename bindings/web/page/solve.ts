// A position to set up, its mate, and whether it is a sound problem.

import { Board } from "#review/board.js";
import { type Child, button, html, redraw } from "#review/dom.js";
import { type Position, readSfen, writeSfen } from "#review/position.js";
import type { Branch, Problem, Result } from "../engine/calls.js";
import type { Remote } from "../engine/remote.js";
import { BARE_KING, edit, hasKing, setKing } from "./editor.js";
import type { Engines } from "./engines.js";
import { type Source, importer, saveKif } from "./files.js";
import { say } from "./messages.js";
import { causeOf, launch, tell } from "./notice.js";
import { type Screen, choice, columns, field, moveButtons, tick } from "./screen.js";
import { Kept } from "./storage.js";

const MOST_MILLISECONDS = 600_000;

const blank = (): Problem => ({ sfen: BARE_KING, composed: true, defenderFirst: false, filled: false, line: [] });

export class SolveScreen implements Screen {
  readonly #kept = new Kept("solve", blank, ({ sfen }) => readSfen(sfen));
  #problem = this.#kept.load();
  #parts: { board: Board; actions: HTMLElement; answer: HTMLElement; options: HTMLElement } | undefined;
  #answer: Result<"solve"> | "working" | undefined;
  /** The moves that the board shows. With none, it can be edited. */
  #shown: string[] = [];
  /** A search has a worker of its own, so that it goes on behind the other screens. */
  #worker: Promise<Remote> | undefined;

  constructor(private readonly engines: Engines) {}

  open(): HTMLElement {
    const [answer, options] = [html("div", { id: "answer", class: "stack" }), html("div", { class: "card stack" })];
    const parts = { board: new Board(say), actions: html("div", { class: "actions fill" }), answer, options };
    this.#parts = parts;
    this.#draw();
    const side = html("section", { class: "side" }, answer, options, importer(say("solve-paste"), (sources) => this.take(sources)));
    return columns([parts.board.element, parts.actions], side);
  }

  close(): void {
    this.#parts = undefined;
  }

  async take([source, ...others]: Source[]): Promise<boolean> {
    if (!source) return false;
    try {
      const { games: [first, ...more], warnings } = this.engines.rules.call("read", {}, await source.bytes());
      if (first) this.#change(this.engines.rules.call("problem", first));
      const cause = this.#problem.lineError;
      tell(...warnings, ...(cause ? [say("solve-bad-line", { cause })] : []), ...(others.length + more.length ? [say("solve-only-first")] : []));
      this.#parts?.board.element.scrollIntoView({ block: "nearest" });
      return true;
    } catch (error) {
      tell(`${source.name}: ${causeOf(error)}`);
      return false;
    }
  }

  #change(problem: Problem): void {
    this.#endSearch();
    [this.#problem, this.#answer, this.#shown] = [problem, undefined, []];
    this.#kept.save(problem);
    this.#draw();
  }

  #edit(change: (position: Position) => void): void {
    const position = readSfen(this.#problem.sfen);
    change(position);
    this.#change({ ...this.#problem, sfen: writeSfen(position), defenderFirst: false, filled: false, line: [] });
  }

  async #solve(check: boolean): Promise<void> {
    const { sfen, composed, defenderFirst, line } = this.#problem;
    const worker = (this.#worker = this.engines.plainWorker());
    tell();
    [this.#answer, this.#shown] = ["working", []];
    this.#draw();
    try {
      const answer = await (await worker).call("solve", { position: `sfen ${sfen}`, composed, defenderFirst, line, check, milliseconds: MOST_MILLISECONDS });
      if (worker !== this.#worker) return;
      this.#answer = answer;
    } catch (error) {
      if (worker !== this.#worker) return;
      this.#answer = undefined;
      tell(causeOf(error));
    }
    this.#endSearch();
    this.#draw();
  }

  #endSearch(): void {
    void this.#worker?.then((worker) => { worker.terminate(); });
    this.#worker = undefined;
  }

  #show(moves: string[]): void {
    this.#shown = moves;
    this.#draw();
  }

  #draw(): void {
    if (!this.#parts) return;
    const { board, actions, answer, options } = this.#parts, problem = this.#problem, shown = this.#shown, start = readSfen(problem.sfen);
    const onEdit = (from: string, to: string) => { this.#edit((position) => { edit(position, from, to); }); };
    board.show({ position: readSfen(problem.sfen, shown), last: shown.at(-1), onEdit: shown.length ? undefined : onEdit });
    const isWorking = this.#answer === "working";
    redraw(
      actions,
      button(say(isWorking ? "solve-stop" : "solve-go"), () => {
        if (isWorking) void this.#worker?.then((worker) => { worker.stop(); });
        else launch(this.#solve(false));
      }, { id: "solve", class: "primary" }),
      button(say("solve-check"), () => { launch(this.#solve(true)); }, { id: "check", disabled: isWorking }),
    );
    redraw(answer, ...this.#answerRows());
    const sides = ["black", "white"].map((side): [string, string] => [side, say(side)]);
    const king = (piece: string, side: string) => tick(`${side}-king`, say("solve-king", { side: say(side) }), hasKing(start, piece), (isPresent) => {
      this.#edit((position) => { setKing(position, piece, isPresent); });
    });
    redraw(
      options,
      html("p", { class: "faint" }, say("solve-help")),
      field(say("solve-turn"), choice("turn", sides, start.blackMoves ? "black" : "white", (side) => {
        this.#edit((position) => { position.blackMoves = side === "black"; });
      })),
      html("div", { class: "pair" }, king("K", "black"), king("k", "white")),
      tick("composed", say("solve-composed"), problem.composed, (composed) => { this.#change({ ...problem, composed }); }),
      html("div", { class: "actions" }, button(say("solve-clear"), () => {
        if (problem.sfen === BARE_KING || confirm(say("solve-clear-sure"))) this.#change(blank());
      }, { id: "clear" })),
    );
  }

  #answerRows(): Child[] {
    const answer = this.#answer, filled = this.#problem.filled && html("p", { class: "faint" }, say("hand-filled"));
    const heading = (text: string) => html("h2", { id: "verdict", class: "verdict", "aria-live": "polite" }, text);
    if (!answer) return [filled];
    if (answer === "working") return [heading(say("solve-working")), html("progress")];
    const { result, within = 0, shortest, verdict, findings = [], variations = [], moves = [], main_line: main = moves } = answer.report;
    const length = result === "mate" ? say(shortest ? "mate-exact" : "mate-within", { plies: within }) : say(result === "nomate" ? "mate-none" : "mate-undecided");
    const row = (title: Child, { ply, moves: own, japanese }: Branch) => {
      const before = main.slice(0, ply - 1), plies = this.#shown.length - before.length;
      const isOn = this.#shown.every((move, index) => move === [...before, ...own][index]);
      return html("p", {}, title, ...moveButtons(japanese, isOn ? plies : 0, (count) => { this.#show([...before, ...own.slice(0, count)]); }));
    };
    const titled = (kind: string, ply: number, style: string) => html("b", { class: style }, `${say("finding-at", { ply, kind })} `);
    const { japanese } = this.engines.rules.call("position", { position: `sfen ${this.#problem.sfen} moves ${main.join(" ")}` });
    return [
      heading(verdict ? `${length} · ${say(`soundness-${verdict}`)}` : length),
      filled,
      row(main.length > 0 && button(say("review-start"), () => { this.#show([]); }, { class: "move" }), { ply: 1, moves: main, japanese }),
      ...findings.map((it) => it.moves.length ? row(titled(say(`finding-${it.kind}`), it.ply, it.fault ? "blunder" : "faint"), it) : html("p", { class: it.fault ? "blunder" : "faint" }, say(`finding-${it.kind}`))),
      variations.length > 0 && html("details", { open: variations.some((it) => this.#shown[it.ply - 1] === it.moves[0]) }, html("summary", {}, say("review-variation")), ...variations.map((it) => row(titled("", it.ply, "faint"), it))),
      html("div", { class: "actions" }, button(say("play-save"), () => { saveKif("tsume", answer.kif); }, { id: "save" })),
    ];
  }
}
