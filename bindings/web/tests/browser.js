// The built page in headless Chromium, as a user meets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import { context as bundler } from "esbuild";
import { chromium } from "playwright-core";

export const DEVICES = {
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, locale: "ja-JP", colorScheme: "dark" },
  desktop: { viewport: { width: 1280, height: 800 }, locale: "en-GB" },
};

let browser, server, origin;

before(async () => {
  server = await bundler({});
  const { port } = await server.serve({ servedir: fileURLToPath(new URL("..", import.meta.url)), host: "127.0.0.1", port: 0 });
  origin = `http://127.0.0.1:${port}`;
  const executablePath = execFileSync("which", [process.env.IDATEN_TEST_CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser.close();
  await server.dispose();
});

/** At the end it checks that nothing was thrown, that no request left the page's origin, and that the page fits. */
export async function visit(t, device, screen, stored = {}) {
  // A tap would miss a board that is still scrolling.
  const context = await browser.newContext({ ...device, reducedMotion: "reduce" }), page = await context.newPage(), faults = [];
  context.on("request", (request) => request.url().includes(origin) || faults.push(request.url()));
  page.on("pageerror", (error) => faults.push(error));
  page.on("dialog", (dialog) => dialog.accept());
  page.setDefaultTimeout(90_000);
  t.after(async () => {
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
    await context.close();
    assert.deepEqual([faults, overflow], [[], 0]);
  });
  await page.goto(`${origin}/site/icon.svg`);
  await page.evaluate(store, stored);
  await page.goto(`${origin}/site/#${screen}`);
  await page.waitForSelector("main");

  async function point(place, flipped) {
    // In one step, since the page may replace the board between two.
    const box = await page.waitForFunction(() => {
      const board = document.getElementById("board");
      board?.scrollIntoView({ block: "nearest" });
      return board?.getBoundingClientRect().toJSON();
    });
    const { x, y, width } = await box.jsonValue(), turned = (index) => (flipped ? 8 - index : index);
    const [across, down] = place.endsWith("*")
      ? [152 + 114 * "RBGSNLP".indexOf(place[0].toUpperCase()), (place[0] < "a") !== flipped ? 1098 : 52]
      : [62 + 100 * turned(9 - place[0]), 190 + 100 * turned(place.charCodeAt(1) - 97)];
    return [x + (across * width) / 960, y + (down * width) / 960];
  }
  async function tap(...places) {
    for (const place of places) await (device.hasTouch ? page.touchscreen.tap(...(await point(place, false))) : page.mouse.click(...(await point(place, false))));
  }
  async function drag(from, to, flipped = false) {
    const [start, end] = [await point(from, flipped), await point(to, flipped)];
    await page.mouse.move(...start);
    await page.mouse.down();
    await page.mouse.move(...end, { steps: 3 });
    await page.mouse.up();
  }
  const kept = (name) => page.evaluate((key) => JSON.parse(localStorage.getItem(key)), `idaten.${name}`);
  const text = (selector) => page.locator(selector).first().innerText();
  const until = (selector, pattern) => page.locator(selector).filter({ hasText: pattern }).first().waitFor();
  /** The screen changes some time after the click. */
  async function go(name) {
    await page.click(`#tab-${name}`);
    await page.waitForSelector(`#tab-${name}[aria-current=page]`);
  }
  async function paste(record) {
    await page.waitForSelector("main");
    if (!(await page.isVisible("#paste"))) await page.click("#add summary");
    await page.fill("#paste", record);
    await page.click("#read");
  }
  return { page, context, tap, drag, kept, text, until, go, paste };
}

async function store({ local = {}, games = {} }) {
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, JSON.stringify(value));
  const opening = indexedDB.open("idaten.games");
  opening.onupgradeneeded = () => {
    const shelf = opening.result.createObjectStore("games");
    for (const [key, value] of Object.entries(games)) shelf.put(value, key);
  };
  await new Promise((resolve) => (opening.onsuccess = resolve));
  opening.result.close();
}
