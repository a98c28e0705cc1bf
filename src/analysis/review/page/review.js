// A reviewed game: the board, the graph, the faults and the better lines. docs/analysis.md has the data's fields.

import { Board } from "./board.js";
import { button, html, redraw, setChildren, svg } from "./dom.js";
import { readSfen } from "./position.js";

/**
 * @typedef {"black" | "white"} Side
 * @typedef {{ cp?: number, mate?: number, winner?: Side }} Score
 * @typedef {{ score: Score, line: string[], japanese: string[] }} Variation
 * @typedef {{ sfen: string, score: Score, win_rate: number, depth: number, best: string[], best_japanese: string[],
 *   others?: Variation[], comments: string[] }} Analysed
 * @typedef {{ ply: number, usi: string, japanese: string, loss: number, mark: string | null,
 *   missed_mate: number | null, after: Analysed }} Played
 * @typedef {{ source: string, black: string | null, white: string | null, headers: [string, string][],
 *   ending: string | null, outcome?: { japanese: string } | null, start: Analysed, moves: Played[] }} ReviewedGame
 * @typedef {{ from: number, moves: string[], japanese: string[], plies: number }} Detour
 *   Moves off the game, from the position after `from` of its moves. The board shows the first `plies`.
 * @typedef {{ at: number, detour?: Detour, flipped: boolean }} Place
 * @typedef {object} Explorer What free moves need. A position is a USI `position` line.
 * @property {(position: string) => { legal: string[], japanese: string[] }} facts
 * @property {(position: string, onLines: (lines: Variation[]) => void) => void} analyse Stops any earlier analysis.
 * @property {() => void} stop
 */

const GRAPH_MARGIN = 8;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;
/** @param {string} text */
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {Played | undefined} move */
const isFaulty = (move) => Boolean(move?.mark ?? move?.missed_mate);
/** @param {Played} move */
const faultClass = (move) => (move.missed_mate ? "mate" : (move.mark ?? ""));

/** @param {{ black: string | null, white: string | null }} game @param {import("./dom.js").Say} say */
export const players = ({ black, white }, say) => `▲${black || say("black")} – △${white || say("white")}`;

/** @param {Score} score @param {import("./dom.js").Say} say */
export function scoreText({ cp = 0, mate, winner }, say) {
  if (winner) return say(mate ? "review-wins-in" : "review-has-won", { winner: say(winner), plies: mate ?? 0 });
  return cp > 0 ? `+${cp}` : String(cp);
}

export class Review {
  /** How many of the game's moves have been played. */
  #at = 0;
  /** @type {Detour | undefined} */
  #detour;
  /** The engine's lines for the board's position, in a detour. @type {Variation[]} */
  #live = [];
  #flipped = false;
  /** @type {((place: Place) => void) | undefined} */
  #onPlace;
  #now = html("div", { id: "now" });
  #liveBox = html("div", { id: "live" });
  #graph;
  #board;
  #buttons;
  #game;
  #say;
  #explorer;

  /** @param {ReviewedGame} game @param {import("./dom.js").Say} say @param {Explorer} [explorer] */
  constructor(game, say, explorer) {
    this.#game = game;
    this.#say = say;
    this.#explorer = explorer;
    this.#board = new Board(say);
    this.#graph = svg("svg", { id: "graph", role: "img", "aria-label": say("review-graph") });
    const step = (/** @type {string} */ id, /** @type {string} */ label, /** @type {string} */ key) =>
      button(label, () => this.press(key), { id, "aria-label": say(`review-${id}`), title: say(`review-${id}`) });
    this.#buttons = [step("first", "|‹", "Home"), step("back", "‹", "ArrowLeft"), step("forward", "›", "ArrowRight"), step("last", "›|", "End")];

    const faults = game.moves.filter(isFaulty).sort((a, b) => b.loss - a.loss);
    const faultRows = faults.map((move) => this.#row(move, this.#faultText(move, " "), faultClass(move)));
    const moveRows = game.moves.map((move) => this.#row(move, scoreText(move.after.score, say), "faint"));
    const list = (/** @type {string} */ id, /** @type {HTMLElement[]} */ rows) =>
      html("div", {}, html("h2", {}, say(`review-${id}`)), html("div", { id, class: "list" }, ...rows));
    const facts = game.headers.filter(([name]) => ["棋戦", "開始日時"].includes(name)).map(([, value]) => value);
    const ending = document.documentElement.lang === "ja" ? game.outcome?.japanese : game.ending;
    this.element = html(
      "div",
      {},
      html("h1", { id: "players" }, players(game, say)),
      html("p", { id: "facts" }, [...facts, say("review-moves-count", { count: game.moves.length }), ending].filter(Boolean).join(" · ")),
      html(
        "div",
        { class: "columns" },
        html("section", {}, this.#board.element, html("nav", { class: "steps" }, ...this.#buttons, step("flip", say("review-flip"), "f"))),
        html(
          "section",
          { class: "side" },
          this.#now,
          html("figure", {}, this.#graph, html("figcaption", {}, say("review-graph"))),
          html("div", { id: "lists" }, list("faults", faults.length ? faultRows : [html("p", { class: "faint" }, say("review-no-faults"))]), list("moves", moveRows)),
        ),
      ),
    );

    // How far across an element the pointer is, from 0 to 1.
    const across = (/** @type {MouseEvent} */ event, /** @type {Element} */ element, margin = 0) => {
      const { left, width } = element.getBoundingClientRect();
      return (event.clientX - left - margin) / (width - 2 * margin);
    };
    this.#graph.onpointerdown = this.#graph.onpointermove = (event) => {
      if (event.buttons) this.go(Math.round(across(event, this.#graph, GRAPH_MARGIN) * game.moves.length));
    };
    if (!explorer) this.#board.picture.onclick = (event) => { this.#step(across(event, this.#board.picture) < 0.5 ? -1 : 1); };
    new ResizeObserver(() => { this.#showGraph(); }).observe(this.#graph);
    this.go(0);
  }

  /** Goes to a place, and tells of each later one. @param {Place | undefined} place @param {(place: Place) => void} onPlace */
  keepPlace(place, onPlace) {
    this.#onPlace = onPlace;
    this.#flipped = place?.flipped ?? false;
    if (place) this.go(place.at, place.detour);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea");
    if (!(isTyping || event.altKey || event.ctrlKey || event.metaKey) && this.press(event.key)) event.preventDefault();
  }

  /** Returns whether the key does anything. @param {string} key */
  press(key) {
    if (key === "f") this.#flipped = !this.#flipped;
    if (key === "Home" || key === "End") this.go(key === "End" ? Infinity : 0);
    else if (key === "ArrowLeft" || key === "ArrowRight") this.#step(key === "ArrowLeft" ? -1 : 1);
    else if (key === "Escape" || key === "f") this.go(this.#at, key === "f" ? this.#detour : undefined);
    else return false;
    return true;
  }

  /** @param {number} at @param {Detour} [detour] */
  go(at, detour) {
    [this.#at, this.#detour, this.#live] = [Math.max(0, Math.min(this.#game.moves.length, at)), detour, []];
    this.#explorer?.stop();
    if (detour) {
      this.#explorer?.analyse(this.#positionLine(), (lines) => {
        this.#live = lines;
        this.#showLive();
        this.#showBoard();
      });
    }
    this.#showBoard();
    this.#showFindings();
    this.#showGraph();
    this.#showPlace();
    this.#onPlace?.({ at: this.#at, detour, flipped: this.#flipped });
  }

  /** @param {number} by */
  #step(by) {
    const detour = this.#detour;
    if (!detour) this.go(this.#at + by);
    else this.go(this.#at, detour.plies + by > 0 ? { ...detour, plies: Math.min(detour.plies + by, detour.moves.length) } : undefined);
  }

  /** @param {number} at */
  #analysed(at) {
    return this.#game.moves[at - 1]?.after ?? this.#game.start;
  }

  /** The moves from the game's start to the board's position, then `more`. @param {string[]} more */
  #positionLine(more = []) {
    const { from = this.#at, moves = [], plies = 0 } = this.#detour ?? {};
    const all = [...this.#game.moves.slice(0, from).map((move) => move.usi), ...moves.slice(0, plies), ...more];
    return `sfen ${this.#game.start.sfen} moves ${all.join(" ")}`;
  }

  /** Plays moves on from the board's position, and shows the first `shown` of them. @param {string[]} more */
  #explore(more, shown = more.length) {
    const { from = this.#at, moves = [], plies = 0 } = this.#detour ?? {};
    if (!this.#detour && more.length === 1 && this.#game.moves[from]?.usi === more[0]) {
      this.go(from + 1);
    } else {
      const japanese = this.#explorer?.facts(this.#positionLine(more)).japanese.slice(from) ?? [];
      this.go(this.#at, { from, moves: [...moves.slice(0, plies), ...more], japanese, plies: plies + shown });
    }
  }

  /** @param {Played} move @param {string} separator */
  #faultText(move, separator) {
    const name = move.missed_mate ? this.#say("missed-mate", { plies: move.missed_mate }) : this.#say(`mark-${move.mark ?? ""}`);
    return move.missed_mate ? name : `${name}${separator}−${percent(move.loss)}`;
  }

  /** @param {Played} move @param {string} note @param {string} noteClass */
  #row(move, note, noteClass) {
    const at = this.#game.moves.indexOf(move) + 1;
    const row = button(html("span", {}, String(move.ply)), () => {
      this.go(at);
      this.#board.element.scrollIntoView({ block: "nearest" });
    }, { "data-at": at });
    row.append(html("span", { class: faultClass(move) }, move.japanese), html("span", { class: noteClass }, note));
    return row;
  }

  /** @param {string} title @param {string} titleClass @param {string[]} japanese @param {number} current
   * @param {(plies: number) => void} follow */
  #lineRow(title, titleClass, japanese, current, follow) {
    const moves = japanese.map((text, index) => button(text, () => { follow(index + 1); }, { "aria-current": String(current === index + 1) }));
    return moves.length > 0 && html("p", {}, html("b", { class: titleClass }, `${title} `), ...moves);
  }

  #showFindings() {
    const say = this.#say, at = this.#at, detour = this.#detour;
    const move = this.#game.moves[at - 1], position = this.#analysed(at), isBad = isFaulty(move);
    /** @type {string[][]} */
    const listed = [];
    /** @param {string} title @param {string} kind @param {number} from @param {string[]} moves @param {string[]} japanese */
    const line = (title, kind, from, moves, japanese) => {
      listed.push(moves);
      return this.#lineRow(title, kind, japanese, detour?.moves === moves ? detour.plies : 0, (plies) => {
        this.go(at, { from, moves, japanese, plies });
      });
    };
    const best = (/** @type {string} */ id, /** @type {string} */ kind, /** @type {number} */ from) =>
      line(say(id), kind, from, this.#analysed(from).best, this.#analysed(from).best_japanese);
    const lines = [
      isBad && best("review-better", "better", at - 1),
      best("review-best", isBad ? "" : "better", at),
      ...(position.others ?? []).map((it) => line(`${say("review-other")} (${scoreText(it.score, say)})`, "", at, it.line, it.japanese)),
    ];
    const chances = `▲ ${percent(position.win_rate)}  △ ${percent(1 - position.win_rate)}`;
    const fault = move && isBad && html("span", { class: faultClass(move) }, capital(this.#faultText(move, document.documentElement.lang === "ja" ? " " : ", ")));
    redraw(
      this.#now,
      html("h2", { "aria-live": "polite" }, move ? `${move.ply}. ${move.japanese} ` : say("review-start"), fault),
      html("p", { class: "faint" }, [scoreText(position.score, say), chances, say("review-depth", { depth: position.depth })].join(" · ")),
      ...(detour && !listed.includes(detour.moves) ? [line(say("review-variation"), "", detour.from, detour.moves, detour.japanese)] : lines),
      this.#liveBox,
      detour && html("p", {}, button(`← ${say("review-return")}`, () => { this.go(at); })),
      position.comments.length > 0 && html("p", { class: "comment faint" }, position.comments.join("\n")),
    );
    this.#now.classList.toggle("tall", Boolean(detour && this.#explorer));
    this.#showLive();
  }

  #showLive() {
    const row = (/** @type {Variation} */ { score, line, japanese }) =>
      this.#lineRow(scoreText(score, this.#say), "better", japanese.slice(0, 5), 0, (plies) => { this.#explore(line.slice(0, 5), plies); });
    redraw(this.#liveBox, ...this.#live.map(row));
  }

  #showBoard() {
    const at = this.#at, detour = this.#detour, move = this.#game.moves[at - 1];
    const followed = detour?.moves.slice(0, detour.plies) ?? [];
    const position = readSfen(this.#analysed(detour?.from ?? at).sfen, followed);
    // After a faulty move, the arrow is what its player should have done. Otherwise it is what to do next.
    const looksBack = !detour && isFaulty(move);
    const pointed = detour ? this.#live[0]?.line[0] : this.#analysed(looksBack ? at - 1 : at).best[0];
    const legal = this.#explorer?.facts(this.#positionLine()).legal;
    this.#board.show({
      position,
      flipped: this.#flipped,
      last: detour ? followed.at(-1) : move?.usi,
      arrow: pointed ? { move: pointed, black: position.blackMoves !== looksBack } : undefined,
      play: legal && { legal, onMove: (next) => { this.#explore([next]); } },
    });
  }

  #showGraph() {
    const { moves, start } = this.#game, { width, height } = this.#graph.getBoundingClientRect();
    if (!width) return;
    const x = (/** @type {number} */ at) => GRAPH_MARGIN + ((width - 2 * GRAPH_MARGIN) * at) / Math.max(moves.length, 1);
    const y = (/** @type {number} */ rate) => GRAPH_MARGIN + (height - 2 * GRAPH_MARGIN) * (1 - rate);
    const points = [start, ...moves.map((move) => move.after)].map((it, at) => `${x(at)},${y(it.win_rate)}`).join(" ");
    const spacing = 10 * Math.ceil((moves.length * 5) / width);
    const ticks = moves.flatMap(({ ply }, index) => ply % spacing ? [] : [
      svg("path", { class: "axis", d: `M${x(index + 1)} 0V${height}` }),
      svg("text", { x: x(index + 1) - 3, y: height - 6, "text-anchor": "end" }, String(ply)),
    ]);
    setChildren(
      this.#graph,
      svg("path", { class: "axis", d: `M0 ${y(0.5)}H${width}` }),
      ...ticks,
      svg("polygon", { class: "area", points: `${x(0)},${y(0.5)} ${points} ${x(moves.length)},${y(0.5)}` }),
      svg("polyline", { class: "curve", points }),
      svg("path", { class: "cursor", d: `M${x(this.#at)} 0V${height}` }),
      ...moves.map((move, index) => isFaulty(move) && svg("circle", { class: faultClass(move), cx: x(index + 1), cy: y(move.after.win_rate), r: 5 })),
    );
  }

  #showPlace() {
    const focused = this.#buttons.find((step) => step === document.activeElement);
    this.#buttons.forEach((step, index) => {
      step.disabled = !this.#detour && this.#at === (index < 2 ? 0 : this.#game.moves.length);
    });
    if (focused?.disabled) this.#buttons.find((step) => !step.disabled)?.focus({ preventScroll: true });
    for (const list of this.element.querySelectorAll(".list")) {
      for (const row of list.querySelectorAll("button")) {
        const isCurrent = Number(row.dataset.at) === this.#at, above = row.offsetTop - list.scrollTop;
        row.setAttribute("aria-current", String(isCurrent));
        // Only the list scrolls: on a phone, the page would leave the board behind.
        if (isCurrent && (above < 0 || above + row.offsetHeight > list.clientHeight)) list.scrollTop = row.offsetTop - list.clientHeight / 2;
      }
    }
  }
}
