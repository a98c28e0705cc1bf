// The page's words. The terms of the game are those of the terminal.

import { FluentBundle, FluentResource } from "@fluent/bundle";
import type { Say } from "#review/dom.js";
import commonEnglish from "../../../src/messages/en/common.ftl";
import commonJapanese from "../../../src/messages/ja/common.ftl";
import english from "./en/page.ftl";
import japanese from "./ja/page.ftl";

export type Language = "en" | "ja";

const SOURCES = { en: [commonEnglish, english], ja: [commonJapanese, japanese] };

function bundleOf(language: Language): FluentBundle {
  const bundle = new FluentBundle(language, { useIsolating: false });
  for (const source of SOURCES[language]) bundle.addResource(new FluentResource(source));
  return bundle;
}

export let language: Language = navigator.language.startsWith("ja") ? "ja" : "en";
let bundle = bundleOf(language);

export function setLanguage(chosen: Language = language): void {
  [language, bundle, document.documentElement.lang] = [chosen, bundleOf(chosen), chosen];
}

export const say: Say = (id, values) => {
  const pattern = bundle.getMessage(id)?.value;
  if (!pattern) throw new Error(`there is no message ${id}`);
  return bundle.formatPattern(pattern, values);
};
