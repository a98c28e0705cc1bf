// The page: its header, its screens, and what is dropped on it.

import "../../../src/analysis/review/page/theme.css";
import "../../../src/analysis/review/page/review.css";
import "./page.css";
import { button, html, setChildren } from "#review/dom.js";
import { Engines } from "./engines.js";
import { sourcesOf } from "./files.js";
import { LearnScreen } from "./learn.js";
import { Library } from "./library.js";
import { type Language, language, say, setLanguage } from "./messages.js";
import { networkChooser } from "./network.js";
import { causeOf, launch, notice, tell } from "./notice.js";
import { PlayScreen } from "./play.js";
import { ReviewScreen } from "./review.js";
import type { Screen } from "./screen.js";
import { SolveScreen } from "./solve.js";
import { Kept } from "./storage.js";

const settings = new Kept<{ language?: Language }>("settings", () => ({}), (value) => { setLanguage(value.language); });

function start(engines: Engines, library: Library): void {
  const review = new ReviewScreen(engines, library);
  const play = new PlayScreen(engines, library, (id) => {
    review.choose(id);
    location.hash = "review";
  });
  const screens: Record<string, Screen> = { play, review, learn: new LearnScreen(engines, library), solve: new SolveScreen(engines) };
  let current: Screen = play;

  function show(): void {
    const name = Object.keys(screens).find((it) => `#${it}` === location.hash) ?? "play", other = language === "ja" ? "en" : "ja";
    const focused = document.activeElement?.id ?? "";
    current.close?.();
    engines.cancel();
    current = screens[name] ?? play;
    document.title = `${say(`tab-${name}`)} · Idaten`;
    const tabs = Object.keys(screens).map((it) => html("a", { id: `tab-${it}`, href: `#${it}`, "aria-current": it === name && "page" }, say(`tab-${it}`)));
    const swap = button(say("other-language"), () => {
      setLanguage(other);
      settings.save({ language: other });
      tell();
      show();
    }, { id: "language", lang: other });
    setChildren(
      document.body,
      html("header", {}, html("b", {}, html("img", { src: "icon.svg", alt: "" }), html("span", {}, "Idaten")), html("nav", {}, ...tabs), swap),
      notice,
      html("main", {}, current.open()),
      html("footer", { class: "faint" }, networkChooser(engines, show), html("p", {}, say("privacy"))),
    );
    document.getElementById(focused)?.focus({ preventScroll: true });
  }

  function take(transfer: DataTransfer | null): void {
    const sources = transfer ? sourcesOf(transfer) : [];
    if (!sources.length) return;
    if (!current.take) location.hash = "review";
    launch(current.take?.(sources) ?? review.take(sources));
  }

  const isTyping = ({ target }: Event) => target instanceof Element && target.matches("input, textarea");
  addEventListener("hashchange", show);
  addEventListener("keydown", (event) => { current.onKey?.(event); });
  addEventListener("dragover", (event) => { event.preventDefault(); });
  addEventListener("drop", (event) => {
    event.preventDefault();
    take(event.dataTransfer);
  });
  addEventListener("paste", (event) => {
    if (!isTyping(event)) take(event.clipboardData);
  });
  show();
}

settings.load();
setLanguage();
// Without it the page still works, but only online.
if ("serviceWorker" in navigator) navigator.serviceWorker.register("offline.js").catch(console.warn);
try {
  const engines = await Engines.start(), library = new Library(engines);
  await library.load().catch((error: unknown) => { tell(causeOf(error)); });
  start(engines, library);
} catch (error) {
  setChildren(document.body, html("p", { role: "alert" }, say("no-start", { cause: causeOf(error) })));
}
