// One of the user's mistakes, set as a problem.

import { Board } from "#review/board.js";
import { button, html, redraw } from "#review/dom.js";
import { readSfen } from "#review/position.js";
import type { Score, Side } from "#review/review.js";
import type { Mistake } from "../engine/calls.js";
import type { Engines } from "./engines.js";
import { say } from "./messages.js";
import { launch } from "./notice.js";
import { moveButtons } from "./screen.js";

const JUDGING_MILLISECONDS = 600;
/** Another move is right too if it gives up no more of the win rate than this. */
const TOLERANCE = 0.04;

/** On the curve of docs/analysis.md. */
function winRate({ cp = 0, winner }: Score, side: Side): number {
  return winner ? Number(winner === side) : 1 / (1 + Math.exp((side === "black" ? -cp : cp) / 600));
}

export class Retry {
  readonly #board = new Board(say);
  readonly #panel = html("div", { class: "stack" });
  readonly element = html("div", { class: "stack" }, this.#board.element, this.#panel);
  readonly #facts;
  #verdict = "ask";
  #shown: string[] = [];

  constructor(private readonly engines: Engines, private readonly mistake: Mistake, private readonly on: { solved(): void; next(): void }) {
    this.#facts = engines.rules.call("position", { position: `sfen ${mistake.sfen}` });
    this.#show(mistake.phase === "missed-mates" ? "ask-mate" : "ask", []);
  }

  async #try(move: string): Promise<void> {
    const { played, best } = this.mistake;
    this.#show("judging", [move]);
    const isRight = move === best[0] || (move !== played && (await this.#isAsGood(move)));
    if (isRight === undefined) return;
    if (!isRight) {
      this.#show(move === played ? "as-played" : "wrong", []);
      return;
    }
    this.#show(move === best[0] ? "right" : "also-right", [move]);
    this.on.solved();
  }

  /** `undefined` if the user has moved on. */
  async #isAsGood(move: string): Promise<boolean | undefined> {
    const { sfen, best, phase } = this.mistake, side = this.#facts.turn, moves = [move, ...best.slice(0, 1)];
    if (phase === "missed-mates" && this.engines.rules.call("position", { position: `sfen ${sfen} moves ${move}` }).inCheck) {
      const problem = { position: `sfen ${sfen} moves ${move}`, composed: false, defenderFirst: true, line: [], check: false };
      const answer = await this.engines.ask("solve", { ...problem, milliseconds: 5 * JUDGING_MILLISECONDS });
      return answer && answer.report.result === "mate";
    }
    const answer = await this.engines.ask("search", { position: `sfen ${sfen}`, moves, lines: 2, milliseconds: JUDGING_MILLISECONDS });
    const [tried = 0, wanted = 1] = moves.map((it) => {
      const score = answer?.lines.find(({ line }) => line[0] === it)?.score;
      return score && winRate(score, side);
    });
    return answer && phase !== "missed-mates" && tried >= wanted - TOLERANCE;
  }

  #show(verdict: string, shown: string[]): void {
    [this.#verdict, this.#shown] = [verdict, shown];
    const { sfen, best, best_japanese: japanese, played_japanese: played, source, ply } = this.mistake, { turn, legal } = this.#facts;
    const isOver = ["right", "also-right", "answer"].includes(verdict);
    this.#board.show({
      position: readSfen(sfen, shown),
      flipped: turn === "white",
      last: shown.at(-1),
      play: { legal: shown.length ? [] : legal, onMove: (move) => { launch(this.#try(move)); } },
    });
    const follow = (plies: number) => { this.#show(this.#verdict, best.slice(0, plies)); };
    redraw(
      this.#panel,
      html("p", { id: "verdict", class: isOver ? "verdict over" : "verdict", "aria-live": "polite" }, say(`retry-${verdict}`, { side: say(turn), played })),
      isOver && html("p", {}, ...moveButtons(japanese.slice(0, 9), this.#shown[0] === best[0] ? shown.length : 0, follow)),
      html(
        "div",
        { class: "actions fill" },
        button(say("retry-reveal"), () => {
          this.engines.cancel();
          this.#show("answer", best.slice(0, 1));
        }, { id: "reveal", disabled: isOver }),
        button(say("retry-next"), () => { this.on.next(); }, { id: "next" }),
      ),
      html("p", { class: "faint" }, say("retry-source", { source, ply })),
    );
  }
}
