// Drawing a position. Squares and moves are in USI's notation, and pieces in SFEN's.

const KANJI = {
  P: "歩", L: "香", N: "桂", S: "銀", G: "金", B: "角", R: "飛", K: "玉",
  "+P": "と", "+L": "杏", "+N": "圭", "+S": "全", "+B": "馬", "+R": "龍",
};
const RANKS = "abcdefghi";
const CELL = 100, LEFT = 12, TOP = 140;

function shape(parent, name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return parent.appendChild(node);
}

const isBlack = (piece) => piece === piece.toUpperCase();

function readSfen(sfen) {
  const [rows, turn, held] = sfen.split(" ");
  const position = { squares: {}, hands: {}, blackMoves: turn === "b" };
  rows.split("/").forEach((row, rank) => {
    let file = 9;
    for (const item of row.match(/\d|\+?\D/g)) {
      if (Number(item)) file -= Number(item);
      else position.squares[file-- + RANKS[rank]] = item;
    }
  });
  for (const [, count, piece] of held.matchAll(/(\d*)([a-z])/gi)) position.hands[piece] = Number(count || 1);
  return position;
}

function play(position, move) {
  const { squares, hands, blackMoves } = position;
  const own = (piece) => (blackMoves ? piece.toUpperCase() : piece.toLowerCase());
  const from = move.slice(0, 2), to = move.slice(2, 4);
  if (squares[to]) {
    const taken = own(squares[to].slice(-1));
    hands[taken] = (hands[taken] || 0) + 1;
  }
  if (from[1] === "*") hands[own(from[0])]--;
  squares[to] = from[1] === "*" ? own(from[0]) : move.slice(4) + squares[from];
  delete squares[from];
  position.blackMoves = !blackMoves;
}

function drawPiece(svg, piece, [x, y], isNear) {
  const transform = `translate(${x} ${y}) rotate(${isNear ? 0 : 180})`;
  const group = shape(svg, "g", { class: piece[0] === "+" ? "piece promoted" : "piece", transform });
  shape(group, "path", { d: "M0-44 30-32 39 42H-39L-30-32Z" });
  shape(group, "text", { y: 4 }, KANJI[piece.toUpperCase()]);
}

function drawArrow(svg, [x1, y1], [x2, y2]) {
  const length = Math.hypot(x2 - x1, y2 - y1), degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const d = `M18-9H${length - 44}V-27L${length} 0 ${length - 44} 27V9H18Z`;
  shape(svg, "path", { class: "arrow", d, transform: `translate(${x1} ${y1}) rotate(${degrees})` });
}

// `last` is the move to mark, and `arrow` a move to point out, with whether it is Black's. Either may be missing.
function drawBoard(svg, position, { flipped, last, arrow }) {
  const turned = (index) => (flipped ? 8 - index : index);
  const centre = (square) => [
    LEFT + CELL * (turned(9 - Number(square[0])) + 0.5),
    TOP + CELL * (turned(RANKS.indexOf(square[1])) + 0.5),
  ];
  // Each kind has its own place on the stand, so that an arrow can start there even when it is empty.
  const stand = (kind, black) => [LEFT + 140 + 114 * "RBGSNLP".indexOf(kind), black !== flipped ? 1098 : 52];

  svg.replaceChildren();
  shape(svg, "rect", { class: "wood", x: LEFT, y: TOP, width: 9 * CELL, height: 9 * CELL });
  for (const square of last ? [last.slice(0, 2), last.slice(2, 4)].filter((it) => it[1] !== "*") : []) {
    const [x, y] = centre(square);
    shape(svg, "rect", { class: "moved", x: x - CELL / 2, y: y - CELL / 2, width: CELL, height: CELL });
  }
  for (let line = 0; line < 9; line++) {
    const d = `M${LEFT + CELL * line} ${TOP}v${9 * CELL}M${LEFT} ${TOP + CELL * line}h${9 * CELL}`;
    const [x, y] = centre(line + 1 + RANKS[line]);
    shape(svg, "path", { class: "grid", d });
    shape(svg, "text", { x, y: TOP - 18 }, line + 1);
    shape(svg, "text", { x: LEFT + 9 * CELL + 24, y }, "一二三四五六七八九"[line]);
  }
  for (const [square, piece] of Object.entries(position.squares)) {
    drawPiece(svg, piece, centre(square), isBlack(piece) !== flipped);
  }
  for (const black of [true, false]) {
    const y = stand("R", black)[1];
    shape(svg, "rect", { class: "stand", x: LEFT, y: y - 49, width: 9 * CELL, height: 98, rx: 10 });
    shape(svg, "text", { class: "label", x: LEFT + 42, y }, black ? "▲" : "△");
  }
  for (const [piece, count] of Object.entries(position.hands).filter(([, count]) => count > 0)) {
    const [x, y] = stand(piece.toUpperCase(), isBlack(piece));
    drawPiece(svg, piece, [x, y], isBlack(piece) !== flipped);
    if (count > 1) shape(svg, "text", { class: "label", x: x + (count > 9 ? 57 : 52), y: y + 22 }, count);
  }
  if (arrow) {
    const { move, black } = arrow;
    drawArrow(svg, move[1] === "*" ? stand(move[0], black) : centre(move), centre(move.slice(2)));
  }
}
