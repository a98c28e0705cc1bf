// A game against the engine.

import { Board } from "#review/board.js";
import { button, html, redraw } from "#review/dom.js";
import { readSfen } from "#review/position.js";
import type { Side } from "#review/review.js";
import type { Facts, GameEntry, Outcome } from "../engine/calls.js";
import type { Engines } from "./engines.js";
import { saveKif } from "./files.js";
import type { Library } from "./library.js";
import { say } from "./messages.js";
import { type Setup, firstSetup, setupForm } from "./new-game.js";
import { launch, tell } from "./notice.js";
import { type Screen, columns } from "./screen.js";
import { Kept } from "./storage.js";

interface Game extends Setup {
  seed: number;
  started: string;
  moves: string[];
  /** An ending that the board does not show: a resignation or a declaration. */
  outcome: Outcome | null;
}

const THINKING_MILLISECONDS = 2000, HINT_MILLISECONDS = 1000;
/** An instant reply would hide the user's own move. */
const LEAST_PAUSE_MILLISECONDS = 250;

const other = (side: Side): Side => (side === "black" ? "white" : "black");
const positionOf = ({ start, moves }: Game) => `sfen ${start} moves ${moves.join(" ")}`;

function newGame(setup: Setup): Game {
  return { ...setup, seed: 1 + Math.floor(Math.random() * 2 ** 30), started: "", moves: [], outcome: null };
}

/** As KIF has it, in local time. */
const now = () => new Date().toLocaleString("sv").replaceAll("-", "/");

const nameOf = ({ started }: Game) => `idaten-${started.replace(/\D/g, "")}`;

function outcomeText({ ending, winner }: Outcome, { start }: Game): string {
  const how = say(`ending-${ending}`), prefix = start === firstSetup().start ? "" : "handicap-";
  return winner ? say("outcome-win", { winner: say(prefix + winner), how }) : say("outcome-draw", { how });
}

export class PlayScreen implements Screen {
  readonly #kept = new Kept("play", () => newGame(firstSetup()), (game) => this.#factsOf(game));
  #game: Game;
  #parts: { board: Board; actions: HTMLElement; panel: HTMLElement } | undefined;
  #hint: string | undefined;
  #isTurned = false;

  constructor(private readonly engines: Engines, private readonly library: Library, private readonly review: (id: string) => void) {
    this.#game = this.#kept.load();
    // The tab that moved also replies, so this one only follows, until it is looked at again.
    this.#kept.watch(() => {
      this.#game = this.#kept.load();
      if (this.#parts) engines.cancel();
      this.#draw();
    });
    addEventListener("focus", () => {
      if (this.#parts && this.#isEnginesTurn()) this.#change(this.#game);
    });
  }

  open(): HTMLElement {
    const parts = { board: new Board(say), actions: html("div", { class: "actions fill" }), panel: html("div", { class: "stack" }) };
    this.#parts = parts;
    const { start, side, strength, name } = this.#game;
    const form = setupForm(this.engines.rules.call("handicaps", {}), { start, side, strength, name }, (setup) => { launch(this.#start(setup)); });
    this.#draw();
    launch(this.#reply());
    return columns([parts.board.element, parts.actions], html("section", { class: "side" }, parts.panel, form));
  }

  close(): void {
    this.#parts = undefined;
  }

  #factsOf(game: Game): Facts {
    const facts = this.engines.rules.call("position", { position: positionOf(game) });
    return { ...facts, outcome: facts.outcome ?? game.outcome };
  }

  #isEnginesTurn(): boolean {
    const { outcome, turn } = this.#factsOf(this.#game);
    return !outcome && turn !== this.#game.side;
  }

  /** The last game goes to the library first. */
  async #start(setup: Setup): Promise<void> {
    const isUnderWay = this.#game.moves.length > 1 && !this.#factsOf(this.#game).outcome;
    if (isUnderWay && !confirm(say("play-abandon"))) return;
    if (this.#game.moves.length > 1) await this.library.add(this.#record(), nameOf(this.#game));
    this.#isTurned = false;
    this.#change(newGame(setup));
    this.#parts?.board.element.scrollIntoView({ block: "nearest" });
  }

  #change(game: Game): void {
    this.engines.cancel();
    [this.#game, this.#hint] = [game, undefined];
    this.#kept.save(game);
    this.#draw();
    launch(this.#reply());
  }

  /** `decision` is as in `bestmove`. */
  #play(decision: string, side: Side): void {
    const game = { ...this.#game, started: this.#game.started || now() };
    if (decision === "resign") this.#change({ ...game, outcome: { ending: "resignation", winner: other(side) } });
    else if (decision === "win") this.#change({ ...game, outcome: { ending: "declaration", winner: side } });
    else this.#change({ ...game, moves: [...game.moves, decision] });
  }

  async #reply(): Promise<void> {
    const game = this.#game;
    if (!this.#isEnginesTurn()) return;
    const opponent = { strength: game.strength, seed: game.seed };
    const [answer] = await Promise.all([
      this.engines.ask("search", { position: positionOf(game), milliseconds: THINKING_MILLISECONDS, opponent }),
      new Promise((resolve) => setTimeout(resolve, LEAST_PAUSE_MILLISECONDS)),
    ]);
    if (answer && game === this.#game && this.#parts) this.#play(answer.decision, other(game.side));
  }

  async #showHint(): Promise<void> {
    const answer = await this.engines.ask("search", { position: positionOf(this.#game), milliseconds: HINT_MILLISECONDS });
    if (answer?.decision === "win") tell(say("play-can-declare"));
    this.#hint = answer?.lines[0]?.line[0];
    this.#draw();
  }

  /** The game before the user's last move or resignation, if there is one. */
  #takenBack(): Game | undefined {
    const game = this.#game, { turn } = this.#factsOf(game);
    if (game.outcome && turn === game.side) return { ...game, outcome: null };
    const length = game.moves.length - (turn === game.side ? 2 : 1);
    return length < 0 ? undefined : { ...game, moves: game.moves.slice(0, length), outcome: null };
  }

  #record(): GameEntry {
    const game = this.#game, names = [game.name || say("play-you"), `Idaten ${game.strength}`];
    const [black = "", white = ""] = game.side === "black" ? names : names.reverse();
    const headers: [string, string][] = [["開始日時", game.started], ["先手", black], ["後手", white]];
    return this.engines.rules.call("record", { position: positionOf(game), headers, ...this.#factsOf(game).outcome });
  }

  #draw(): void {
    if (!this.#parts) return;
    const { board, actions, panel } = this.#parts, game = this.#game, facts = this.#factsOf(game), earlier = this.#takenBack();
    const { outcome, turn, legal, japanese } = facts, canMove = !outcome && turn === game.side;
    board.show({
      position: readSfen(facts.sfen),
      flipped: (game.side === "white") !== this.#isTurned,
      last: game.moves.at(-1),
      arrow: this.#hint ? { move: this.#hint, black: turn === "black" } : undefined,
      play: { legal: canMove ? legal : [], onMove: (move) => { this.#play(move, turn); } },
    });
    const action = (id: string, isOffered: boolean, act: () => void) => button(say(`play-${id}`), act, { id, disabled: !isOffered });
    redraw(
      actions,
      action("take-back", Boolean(earlier), () => { this.#change(earlier ?? game); }),
      action("hint", canMove, () => { launch(this.#showHint()); }),
      action("resign", !outcome && game.moves.length > 0, () => {
        if (confirm(say("play-resign-sure"))) this.#play("resign", game.side);
      }),
      action("flip", true, () => {
        this.#isTurned = !this.#isTurned;
        this.#draw();
      }),
    );
    const status = outcome ? outcomeText(outcome, game) : say(!canMove ? "play-thinking" : facts.inCheck ? "play-your-move-in-check" : "play-your-move");
    const moves = html("ol", { id: "moves", class: "list", tabindex: 0, "aria-label": say("review-moves") }, ...japanese.map((text) => html("li", {}, text)));
    redraw(
      panel,
      html("h2", { id: "status", class: outcome ? "verdict over" : "verdict", "aria-live": "polite" }, html("span", { class: "spoken" }, japanese.at(-1)), status),
      canMove && facts.canDeclare && html("div", { class: "actions" }, action("declare", true, () => { this.#play("win", turn); })),
      game.moves.length > 0 && moves,
      game.moves.length > 0 && html(
        "div",
        { class: "actions" },
        action("review", true, () => { launch(this.library.add(this.#record(), nameOf(game)).then(this.review)); }),
        action("save", true, () => { saveKif(nameOf(game), this.engines.rules.call("kif", this.#record())); }),
      ),
    );
    moves.scrollTop = moves.scrollHeight;
  }
}
