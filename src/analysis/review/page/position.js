// A position, as far as drawing it needs. Squares and moves are in USI's notation, and pieces in SFEN's.

/** @typedef {{ squares: Record<string, string>, hands: Record<string, number>, blackMoves: boolean }} Position */

export const RANKS = "abcdefghi";
export const HAND_KINDS = "RBGSNLP";

/** @param {string} piece */
export const isBlack = (piece) => piece === piece.toUpperCase();
/** @param {string} piece @param {boolean} black */
export const ownedBy = (piece, black) => (black ? piece.toUpperCase() : piece.toLowerCase());

/** The position after some legal moves. @param {string} sfen @param {string[]} moves @returns {Position} */
export function readSfen(sfen, moves = []) {
  const [rows = "", turn, held = ""] = sfen.split(" ");
  /** @type {Position} */
  const position = { squares: {}, hands: {}, blackMoves: turn === "b" };
  rows.split("/").forEach((row, rank) => {
    let file = 9;
    for (const [item] of row.matchAll(/\d|\+?\D/g)) {
      if (Number(item)) file -= Number(item);
      else position.squares[`${file--}${RANKS.charAt(rank)}`] = item;
    }
  });
  for (const [, count, piece = ""] of held.matchAll(/(\d*)([a-z])/gi)) position.hands[piece] = Number(count || 1);
  for (const move of moves) play(position, move);
  return position;
}

/** @param {Position} position */
export function writeSfen({ squares, hands, blackMoves }) {
  const rows = Array.from(RANKS).map((rank) => Array.from("987654321").map((file) => squares[file + rank] ?? ".").join(""));
  const counted = Array.from(HAND_KINDS + HAND_KINDS.toLowerCase()).map((piece) => {
    const count = hands[piece] ?? 0;
    return count > 1 ? `${count}${piece}` : piece.repeat(count);
  });
  const board = rows.join("/").replace(/\.+/g, (gap) => String(gap.length));
  return `${board} ${blackMoves ? "b" : "w"} ${counted.join("") || "-"} 1`;
}

/** @param {Position} position @param {string} piece @param {number} change */
export function addToHand({ hands }, piece, change) {
  hands[piece] = (hands[piece] ?? 0) + change;
}

/** @param {Position} position @param {string} move */
function play(position, move) {
  const { squares, blackMoves } = position;
  const from = move.slice(0, 2), to = move.slice(2, 4), taken = squares[to], moved = squares[from];
  if (taken) addToHand(position, ownedBy(taken.slice(-1), blackMoves), 1);
  if (!moved) addToHand(position, ownedBy(move.charAt(0), blackMoves), -1);
  squares[to] = moved ? move.slice(4) + moved : ownedBy(move.charAt(0), blackMoves);
  Reflect.deleteProperty(squares, from);
  position.blackMoves = !blackMoves;
}
