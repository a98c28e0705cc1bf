// The page of `idaten analyse`, which carries its reviews and its messages.

import { button, html, setChildren } from "./dom.js";
import { Review, players } from "./review.js";

/** @param {string} id @returns {unknown} */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "");
const { games } = /** @type {{ games: import("./review.js").ReviewedGame[] }} */ (embedded("data"));
const messages = /** @type {Record<string, Record<string, string>>} */ (embedded("messages"));

/** @param {number} index @param {string} language */
function showGame(index, language) {
  /** @type {import("./dom.js").Say} */
  const say = (id, values = {}) =>
    (messages[language]?.[id] ?? id).replace(/\{\$(\w+)\}/g, (_, /** @type {string} */ name) => String(values[name]));
  const game = games[index], other = language === "ja" ? "en" : "ja";
  if (!game) return;
  document.documentElement.lang = language;
  document.title = players(game, say);
  const options = games.map((it, at) => html("option", { selected: at === index }, `${it.source}: ${players(it, say)}`));
  const choice = html("select", { id: "games", "aria-label": say("review-game"), hidden: games.length < 2 }, ...options);
  choice.onchange = () => { showGame(choice.selectedIndex, language); };
  const review = new Review(game, say);
  const swap = button(say("other-language"), () => { showGame(index, other); }, { id: "language", lang: other });
  setChildren(document.body, html("header", { class: "corner" }, choice, swap), html("main", {}, review.element));
  onkeydown = (event) => { review.onKey(event); };
}

showGame(0, navigator.language.startsWith("ja") ? "ja" : "en");
