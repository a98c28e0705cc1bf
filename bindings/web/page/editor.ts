// Setting up a position. No piece is ever lost: what leaves the board goes to White's stand.

import { type Position, RANKS, addToHand, isBlack, ownedBy } from "#review/position.js";

export const BARE_KING = "4k4/9/9/9/9/9/9/9/9 b 2r2b4g4s4n4l18p 1";

const kindOf = (piece: string) => piece.slice(-1);
const isKing = (piece: string | undefined) => piece?.toUpperCase() === "K";

/** Black's, promoted, White's, promoted, and round again. A king stays its side's. */
function turned(piece: string): string {
  if (isKing(piece)) return piece;
  return /^[^+G]$/i.test(piece) ? `+${piece}` : ownedBy(kindOf(piece), !isBlack(piece));
}

/** `from` and `to` are the board's places. */
export function edit(position: Position, from: string, to: string): void {
  const { squares } = position, [fromStand, toStand] = [from, to].map((place) => place.endsWith("*"));
  const piece = fromStand ? from.charAt(0) : squares[from], displaced = squares[to];
  if (!piece || (toStand && isKing(piece)) || (fromStand && isKing(displaced))) return;
  if (from === to) {
    if (!fromStand) squares[to] = turned(piece);
    return;
  }
  if (fromStand) addToHand(position, piece, -1);
  else Reflect.deleteProperty(squares, from);
  if (toStand) addToHand(position, ownedBy(kindOf(piece), isBlack(to)), 1);
  else squares[to] = piece;
  if (displaced && isKing(displaced)) squares[from] = displaced;
  else if (displaced) addToHand(position, ownedBy(kindOf(displaced), false), 1);
}

export function hasKing({ squares }: Position, king: string): boolean {
  return Object.values(squares).includes(king);
}

/** A new king stands as near to its own edge as there is room. */
export function setKing({ squares }: Position, king: string, isPresent: boolean): void {
  const all = Array.from(RANKS).flatMap((rank) => Array.from("546372819", (file) => file + rank));
  const old = all.find((square) => squares[square] === king);
  const free = (isBlack(king) ? all.sort((a, b) => b.charCodeAt(1) - a.charCodeAt(1)) : all).find((square) => !squares[square]);
  if (old && !isPresent) Reflect.deleteProperty(squares, old);
  if (!old && isPresent && free) squares[free] = king;
}
