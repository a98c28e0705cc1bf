// The page around the board. Text from the record is only ever set as `textContent`.

const byId = (id) => document.getElementById(id);
const { games } = JSON.parse(byId("data").textContent);
const GRAPH_MARGIN = 8;

// `at` counts the game's moves. `line` is set while the board follows the best line from some position instead.
const view = { game: games[0], at: 0, line: null, flipped: false };
const positionAt = (at) => (at ? view.game.moves[at - 1].after : view.game.start);

function add(parent, name, text = "", className = "") {
  const node = Object.assign(document.createElement(name), { textContent: text, className });
  if (/[\u3040-\u9fff]/.test(text)) node.lang = "ja";
  return parent.appendChild(node);
}

const percent = (share) => `${Math.round(100 * share)}%`;
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const players = (game) => `▲${game.black || "Black"} – △${game.white || "White"}`;
const isFaulty = (move) => Boolean(move?.mark || move?.missed_mate);
const faultClass = (move) => (move.missed_mate ? "mate" : move.mark || "");
const faultName = (move) => (move.missed_mate ? `missed mate in ${move.missed_mate}` : move.mark);

function scoreText({ cp, mate, winner }) {
  if (winner) return mate ? `${capital(winner)} wins in ${mate}` : `${capital(winner)} has won`;
  return cp > 0 ? `+${cp}` : String(cp);
}

function go(at, line = null) {
  Object.assign(view, { at: Math.max(0, Math.min(view.game.moves.length, at)), line });
  show();
}

function step(by) {
  if (!view.line) return go(view.at + by);
  const { from, plies } = view.line;
  go(view.at, plies + by > 0 ? { from, plies: Math.min(plies + by, positionAt(from).best.length) } : null);
}

function showLine(title, from, className) {
  const moves = positionAt(from).best_japanese;
  if (!moves.length) return;
  const row = add(byId("now"), "p");
  add(row, "b", `${title} `, className);
  moves.forEach((text, index) => {
    const button = add(row, "button", text);
    button.setAttribute("aria-current", view.line?.from === from && view.line.plies === index + 1);
    button.onclick = () => go(view.at, { from, plies: index + 1 });
  });
}

function showFindings(move, position) {
  const now = byId("now");
  now.replaceChildren();
  const heading = add(now, "h2", move ? `${move.ply}. ${move.japanese} ` : "Start");
  if (isFaulty(move)) {
    const loss = move.mark ? `, −${percent(move.loss)}` : "";
    add(heading, "span", capital(faultName(move)) + loss, faultClass(move));
  }
  const chances = `▲ ${percent(position.win_rate)}  △ ${percent(1 - position.win_rate)}`;
  add(now, "p", `${scoreText(position.score)} · ${chances} · depth ${position.depth}`, "faint");
  if (isFaulty(move)) showLine("Better was", view.at - 1, "better");
  showLine("Best now", view.at, isFaulty(move) ? "" : "better");
  if (view.line) add(add(now, "p"), "button", "← Back to the game").onclick = () => go(view.at);
  if (position.comments.length) add(now, "p", position.comments.join("\n"), "comment faint");
}

function showBoard(move) {
  const { at, line, flipped } = view;
  const position = readSfen(positionAt(line ? line.from : at).sfen);
  const followed = line ? positionAt(line.from).best.slice(0, line.plies) : [];
  followed.forEach((next) => play(position, next));
  // After a faulty move, the arrow is what its player should have done. Otherwise it is what to do next.
  const pointed = positionAt(isFaulty(move) ? at - 1 : at).best[0];
  const arrow = !line && pointed && { move: pointed, black: position.blackMoves !== isFaulty(move) };
  drawBoard(byId("board"), position, { flipped, last: line ? followed.at(-1) : move?.usi, arrow });
  byId("board").setAttribute("aria-label", move ? `The board after move ${move.ply}` : "The board at the start");
}

function showGraph() {
  const svg = byId("graph"), { moves, start } = view.game;
  const { width, height } = svg.getBoundingClientRect();
  const x = (at) => GRAPH_MARGIN + ((width - 2 * GRAPH_MARGIN) * at) / Math.max(moves.length, 1);
  const y = (rate) => GRAPH_MARGIN + (height - 2 * GRAPH_MARGIN) * (1 - rate);
  const points = [start, ...moves.map((move) => move.after)].map((it, at) => `${x(at)},${y(it.win_rate)}`).join(" ");
  svg.replaceChildren();
  shape(svg, "path", { class: "axis", d: `M0 ${y(0.5)}H${width}` });
  const spacing = 10 * Math.ceil((moves.length * 5) / width);
  moves.forEach(({ ply }, index) => {
    if (ply % spacing) return;
    shape(svg, "path", { class: "axis", d: `M${x(index + 1)} 0V${height}` });
    shape(svg, "text", { x: x(index + 1) - 3, y: height - 6, "text-anchor": "end" }, ply);
  });
  shape(svg, "polygon", { class: "area", points: `${x(0)},${y(0.5)} ${points} ${x(moves.length)},${y(0.5)}` });
  shape(svg, "polyline", { class: "curve", points });
  shape(svg, "path", { class: "cursor", d: `M${x(view.at)} 0V${height}` });
  moves.forEach((move, index) => {
    if (isFaulty(move)) shape(svg, "circle", { class: faultClass(move), cx: x(index + 1), cy: y(move.after.win_rate), r: 5 });
  });
}

function show() {
  const { game, at, line } = view, move = game.moves[at - 1];
  showBoard(move);
  showFindings(move, positionAt(at));
  showGraph();
  byId("first").disabled = byId("back").disabled = at === 0 && !line;
  byId("last").disabled = byId("forward").disabled = at === game.moves.length && !line;
  for (const button of document.querySelectorAll(".list button")) {
    const isCurrent = Number(button.dataset.at) === at, list = button.parentNode;
    button.setAttribute("aria-current", isCurrent);
    // Only the list scrolls: on a phone, the page would leave the board behind.
    const above = button.offsetTop - list.scrollTop;
    if (isCurrent && (above < 0 || above + button.offsetHeight > list.clientHeight)) {
      list.scrollTop = button.offsetTop - list.clientHeight / 2;
    }
  }
}

function addRow(list, move, note) {
  const button = add(list, "button");
  button.dataset.at = view.game.moves.indexOf(move) + 1;
  add(button, "span", move.ply);
  add(button, "span", move.japanese, faultClass(move));
  add(button, "span", note, list.id === "faults" ? faultClass(move) : "faint");
  button.onclick = () => {
    go(Number(button.dataset.at));
    byId("board").scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
}

function openGame(game) {
  view.game = game;
  document.title = byId("players").textContent = players(game);
  const facts = game.headers.filter(([name]) => ["棋戦", "開始日時"].includes(name)).map(([, value]) => value);
  byId("facts").textContent = [...facts, `${game.moves.length} moves`, game.ending].filter(Boolean).join(" · ");
  const faults = game.moves.filter(isFaulty).sort((a, b) => b.loss - a.loss);
  byId("faults").replaceChildren();
  byId("moves").replaceChildren();
  for (const move of faults) {
    addRow(byId("faults"), move, move.missed_mate ? faultName(move) : `${move.mark} −${percent(move.loss)}`);
  }
  if (!faults.length) add(byId("faults"), "p", "None found.", "faint");
  for (const move of game.moves) addRow(byId("moves"), move, scoreText(move.after.score));
  go(0);
}

function flip() {
  view.flipped = !view.flipped;
  show();
}

const actions = { first: () => go(0), back: () => step(-1), forward: () => step(1), last: () => go(Infinity), flip };
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;

const keys = {
  Home: actions.first, ArrowLeft: actions.back, ArrowRight: actions.forward, End: actions.last,
  f: flip, Escape: () => go(view.at),
};
addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey || event.target === byId("games")) return;
  event.preventDefault();
  keys[event.key]();
});

// How far across an element the pointer is, from 0 to 1.
function across(event, margin) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  return (event.clientX - left - margin) / (width - 2 * margin);
}
const seek = (event) => go(Math.round(across(event, GRAPH_MARGIN) * view.game.moves.length));
byId("graph").onpointerdown = seek;
byId("graph").onpointermove = (event) => event.buttons && seek(event);
byId("board").onclick = (event) => step(across(event, 0) < 0.5 ? -1 : 1);
addEventListener("resize", showGraph);

byId("games").hidden = games.length < 2;
for (const game of games) add(byId("games"), "option", `${game.source}: ${players(game)}`);
byId("games").onchange = ({ target }) => {
  openGame(games[target.selectedIndex]);
  target.blur();
};
openGame(games[0]);
