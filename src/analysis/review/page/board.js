// The board: drawing a position, and moving its pieces by tap, click, drag or key.
//
// A place is a square such as "7g", or a kind on a stand such as "P*" for Black and "p*" for White.

import { button, html, setChildren, svg } from "./dom.js";
import { HAND_KINDS, RANKS, isBlack, ownedBy } from "./position.js";

/**
 * @typedef {object} BoardView
 * @property {import("./position.js").Position} position
 * @property {boolean} [flipped]
 * @property {string} [last] The move to mark.
 * @property {{ move: string, black: boolean }} [arrow] A move to point out, and whether it is Black's.
 * @property {{ legal: string[], onMove: (move: string) => void }} [play]
 * @property {(from: string, to: string) => void} [onEdit] Lets any piece go anywhere, its own place too.
 */

/** @type {Record<string, string>} */
const KANJI = {
  P: "歩", L: "香", N: "桂", S: "銀", G: "金", B: "角", R: "飛", K: "玉",
  "+P": "と", "+L": "杏", "+N": "圭", "+S": "全", "+B": "馬", "+R": "龍",
};
/** Real pieces differ in size. @type {Record<string, number>} */
const SIZES = { K: 1.06, R: 1.03, B: 1.03, G: 0.99, S: 0.99, N: 0.95, L: 0.92, P: 0.88 };
/** @type {Record<string, [number, number]>} */
const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUMERALS = "一二三四五六七八九";
const CELL = 100, LEFT = 12, TOP = 140, WIDTH = 960, HEIGHT = 1150, STAND_STEP = 114;

/** @param {string} place */
const isStand = (place) => place.endsWith("*");

/** @param {string} piece @param {[number, number]} centre @param {boolean} isNear */
function drawPiece(piece, [x, y], isNear) {
  const transform = `translate(${x} ${y}) rotate(${isNear ? 0 : 180}) scale(${SIZES[piece.slice(-1).toUpperCase()] ?? 1})`;
  return svg(
    "g",
    { class: piece.startsWith("+") ? "piece promoted" : "piece", transform },
    svg("path", { d: "M0-44 30-32 39 42H-39L-30-32Z" }),
    svg("text", { y: 4 }, KANJI[piece.toUpperCase()]),
  );
}

/** @param {[number, number]} from @param {[number, number]} to */
function drawArrow([x1, y1], [x2, y2]) {
  const length = Math.hypot(x2 - x1, y2 - y1), degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const d = `M18-9H${length - 44}V-27L${length} 0 ${length - 44} 27V9H18Z`;
  return svg("path", { class: "arrow", d, transform: `translate(${x1} ${y1}) rotate(${degrees})` });
}

export class Board {
  /** @type {BoardView} */
  #view = { position: { squares: {}, hands: {}, blackMoves: true } };
  /** @type {string | undefined} */
  #selected;
  /** The piece under the pointer, while it is down. @type {SVGElement | undefined} */
  #dragged;
  /** The keyboard's column and row. Rows -1 and 9 are the stands. */
  #cursor = { column: 4, row: 6 };
  #layer = svg("g");
  #cursorMark = svg("rect", { class: "key-cursor", width: CELL, height: CELL });
  #choice = html("div", { class: "promotion", role: "dialog", hidden: true });
  #spoken = html("p", { class: "spoken", "aria-live": "polite" });
  #say;

  /** @param {import("./dom.js").Say} say */
  constructor(say) {
    this.#say = say;
    const attributes = { id: "board", lang: "ja", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-label": say("board") };
    this.picture = svg("svg", attributes, this.#layer, this.#cursorMark);
    this.element = html("div", { class: "board" }, this.picture, this.#choice, this.#spoken);
    this.picture.onpointerdown = (event) => { this.#press(event); };
    this.picture.onpointermove = (event) => { this.#drag(event); };
    this.picture.onpointerup = this.picture.onpointercancel = (event) => { this.#release(event); };
    this.element.onkeydown = (event) => { this.#key(event); };
  }

  /** @param {BoardView} view */
  show(view) {
    const isLive = Boolean(view.play ?? view.onEdit);
    // A new line of analysis must not take a piece from the hand that holds it.
    const isSame = JSON.stringify(view.position) === JSON.stringify(this.#view.position) && isLive;
    this.#view = view;
    if (!isSame) [this.#selected, this.#dragged, this.#choice.hidden] = [undefined, undefined, true];
    this.picture.classList.toggle("live", isLive);
    this.picture.setAttribute("role", isLive ? "application" : "img");
    if (isLive) this.picture.tabIndex = 0;
    if (!this.#dragged) this.#draw();
  }

  /** @param {string} place @returns {[number, number]} */
  #centre(place) {
    const flipped = this.#view.flipped ?? false, first = place.charAt(0);
    if (isStand(place)) {
      // Each kind has its own place, so that an arrow can start there even when it is empty.
      return [LEFT + 140 + STAND_STEP * HAND_KINDS.indexOf(first.toUpperCase()), isBlack(first) === flipped ? 52 : 1098];
    }
    const turned = (/** @type {number} */ index) => (flipped ? 8 - index : index);
    return [LEFT + CELL * (turned(9 - Number(first)) + 0.5), TOP + CELL * (turned(RANKS.indexOf(place.charAt(1))) + 0.5)];
  }

  /** @param {number} column @param {number} row */
  #placeAt(column, row) {
    const flipped = this.#view.flipped ?? false;
    if (row < 0 || row > 8) return `${ownedBy(HAND_KINDS.charAt(Math.min(column, 6)), row < 0 === flipped)}*`;
    return flipped ? `${column + 1}${RANKS.charAt(8 - row)}` : `${9 - column}${RANKS.charAt(row)}`;
  }

  /** @param {PointerEvent} event @returns {[number, number]} */
  #point({ clientX, clientY }) {
    const { left, top, width } = this.picture.getBoundingClientRect();
    return [((clientX - left) * WIDTH) / width, ((clientY - top) * WIDTH) / width];
  }

  /** @param {PointerEvent} event */
  #placeUnder(event) {
    const [x, y] = this.#point(event), row = Math.floor((y - TOP) / CELL);
    if (x < LEFT || x >= LEFT + 9 * CELL || y < 0 || y > HEIGHT) return undefined;
    const onStand = Math.max(0, Math.round((x - LEFT - 140) / STAND_STEP));
    return this.#placeAt(row < 0 || row > 8 ? onStand : Math.floor((x - LEFT) / CELL), row);
  }

  /** @param {string} place */
  #pieceOn(place) {
    const { squares, hands } = this.#view.position;
    return isStand(place) ? (hands[place.charAt(0)] ? place.charAt(0) : undefined) : squares[place];
  }

  /** The legal moves from a place. @param {string} from */
  #movesFrom(from) {
    const piece = this.#pieceOn(from), origin = isStand(from) ? from.toUpperCase() : from;
    if (!piece || isBlack(piece) !== this.#view.position.blackMoves) return [];
    return this.#view.play?.legal.filter((move) => move.startsWith(origin)) ?? [];
  }

  /** A tap, or Enter. @param {string} place */
  #choose(place) {
    const from = this.#selected;
    if (from && this.#move(from, place)) return;
    const canMove = this.#view.onEdit ? this.#pieceOn(place) : this.#movesFrom(place).length;
    this.#selected = canMove && place !== from ? place : undefined;
    this.#draw();
  }

  /** Returns whether the piece can go there. @param {string} from @param {string} to */
  #move(from, to) {
    const { play, onEdit } = this.#view, piece = this.#pieceOn(from);
    const moves = this.#movesFrom(from).filter((move) => move.slice(2, 4) === to).sort().reverse();
    if (!piece || !(onEdit ?? moves.length)) return false;
    this.#selected = undefined;
    this.#draw();
    if (onEdit) onEdit(from, to);
    else if (moves.length === 1) play?.onMove(moves.join(""));
    else this.#askPromotion(piece, moves);
    return true;
  }

  /** @param {string} piece @param {string[]} moves */
  #askPromotion(piece, moves) {
    const hadFocus = document.activeElement === this.picture;
    const choices = moves.map((move) => {
      const picture = svg("svg", { viewBox: "-50 -50 100 100" }, drawPiece(move.slice(4) + piece, [0, 0], true));
      const choice = button(picture, () => {
        this.#choice.hidden = true;
        if (hadFocus) this.picture.focus();
        this.#view.play?.onMove(move);
      });
      choice.append(this.#say(move.endsWith("+") ? "board-promote" : "board-keep"));
      return choice;
    });
    setChildren(this.#choice, ...choices);
    this.#choice.hidden = false;
    choices[0]?.focus({ preventScroll: true });
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const place = this.#placeUnder(event);
    if (!place || event.button !== 0 || !this.picture.classList.contains("live")) return;
    // The board takes no focus from a pointer, so the arrow keys still step through the game.
    event.preventDefault();
    this.#choice.hidden = true;
    this.#choose(place);
    const piece = this.#selected === place && this.#pieceOn(place);
    if (!piece) return;
    this.#dragged = svg("g", { class: "dragged" });
    this.#layer.append(this.#dragged);
    this.picture.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const piece = this.#selected && this.#pieceOn(this.#selected);
    if (!this.#dragged || !piece) return;
    setChildren(this.#dragged, drawPiece(piece, this.#point(event), isBlack(piece) !== Boolean(this.#view.flipped)));
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const from = this.#dragged && this.#selected, to = event.type === "pointerup" && this.#placeUnder(event);
    this.#dragged = undefined;
    if (from && !(to && to !== from && this.#move(from, to))) this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const step = KEY_STEPS[event.key], cursor = this.#cursor, isOnBoard = event.target === this.picture;
    if (event.key === "Escape" && (this.#selected ?? !this.#choice.hidden)) {
      [this.#selected, this.#choice.hidden] = [undefined, true];
      this.picture.focus();
    } else if (step && isOnBoard) {
      cursor.row = Math.max(-1, Math.min(9, cursor.row + step[1]));
      cursor.column = Math.max(0, Math.min(cursor.row < 0 || cursor.row > 8 ? 6 : 8, cursor.column + step[0]));
      this.#spoken.textContent = this.#describe(this.#placeAt(cursor.column, cursor.row));
    } else if ((event.key === "Enter" || event.key === " ") && isOnBoard) {
      this.#choose(this.#placeAt(cursor.column, cursor.row));
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    this.#draw();
  }

  /** For a screen reader. @param {string} place */
  #describe(place) {
    const say = this.#say, first = place.charAt(0), piece = this.#pieceOn(place);
    const side = (/** @type {string} */ it) => say(isBlack(it) ? "black" : "white");
    if (isStand(place)) {
      const count = this.#view.position.hands[first] ?? 0;
      return say("board-hand", { side: side(first), piece: KANJI[first.toUpperCase()] ?? "", count });
    }
    const square = first + NUMERALS.charAt(RANKS.indexOf(place.charAt(1)));
    return say("board-square", { square, piece: piece ? `${side(piece)} ${KANJI[piece.toUpperCase()] ?? ""}` : say("board-empty") });
  }

  #draw() {
    const { position, flipped = false, last, arrow } = this.#view, selected = this.#selected;
    const mark = (/** @type {string} */ place, /** @type {string} */ kind) => {
      const [x, y] = this.#centre(place);
      return svg("rect", { class: kind, x: x - CELL / 2, y: y - CELL / 2, width: CELL, height: CELL });
    };
    const stands = ["R*", "r*"].flatMap((place) => {
      const [, y] = this.#centre(place);
      return [
        svg("rect", { class: "stand", x: LEFT, y: y - 49, width: 9 * CELL, height: 98, rx: 10 }),
        svg("text", { class: "label", x: LEFT + 42, y }, isBlack(place) ? "▲" : "△"),
      ];
    });
    const lines = Array.from(RANKS).flatMap((rank, line) => {
      const [x, y] = this.#centre(`${line + 1}${rank}`);
      return [
        svg("path", { class: "grid", d: `M${LEFT + CELL * line} ${TOP}v${9 * CELL}M${LEFT} ${TOP + CELL * line}h${9 * CELL}` }),
        svg("text", { x, y: TOP - 18 }, String(line + 1)),
        svg("text", { x: LEFT + 9 * CELL + 24, y }, NUMERALS.charAt(line)),
      ];
    });
    const stars = [3, 6].flatMap((x) => [3, 6].map((y) => svg("circle", { class: "star", cx: LEFT + CELL * x, cy: TOP + CELL * y, r: 6 })));
    const placed = Object.entries(position.squares).map(([square, piece]) => drawPiece(piece, this.#centre(square), isBlack(piece) !== flipped));
    const held = Object.entries(position.hands).filter(([, count]) => count > 0).flatMap(([piece, count]) => {
      const [x, y] = this.#centre(`${piece}*`);
      const label = count > 1 && svg("text", { class: "label count", x: x + 50, y: y + 24 }, String(count));
      return [drawPiece(piece, [x, y], isBlack(piece) !== flipped), label];
    });
    const targets = [...new Set((selected ? this.#movesFrom(selected) : []).map((move) => move.slice(2, 4)))].map((square) => {
      const [cx, cy] = this.#centre(square);
      return svg("circle", { class: position.squares[square] ? "target capture" : "target", cx, cy, r: position.squares[square] ? 44 : 14 });
    });
    const origin = arrow?.move.slice(0, 2) ?? "";
    setChildren(
      this.#layer,
      svg("rect", { class: "wood", x: LEFT, y: TOP, width: 9 * CELL, height: 9 * CELL }),
      ...stands,
      ...(last ? [last.slice(0, 2), last.slice(2, 4)] : []).filter((place) => !isStand(place)).map((square) => mark(square, "moved")),
      selected && mark(selected, "selected"),
      ...lines, ...stars, ...placed, ...held, ...targets,
      arrow && drawArrow(this.#centre(isStand(origin) ? ownedBy(origin, arrow.black) : origin), this.#centre(arrow.move.slice(2, 4))),
    );
    const [x, y] = this.#centre(this.#placeAt(this.#cursor.column, this.#cursor.row));
    this.#cursorMark.setAttribute("transform", `translate(${x - CELL / 2} ${y - CELL / 2})`);
  }
}
