// The package in dist/, for the scripts that run it.

/** @returns {Promise<import("../engine/index.js").Engine>} */
export async function startEngine() {
  /** @type {unknown} */
  const built = await import(new URL("../dist/engine/idaten.js", import.meta.url).href);
  return /** @type {typeof import("../engine/index.js")} */ (built).default();
}

/** Sends some lines, and gives all that comes up to a line that starts with `last`.
 * @param {import("../engine/index.js").Engine} engine @param {string} text @param {string} last @returns {Promise<string[]>} */
export function ask(engine, text, last) {
  /** @type {string[]} */
  const lines = [];
  return new Promise((resolve) => {
    engine.addMessageListener(function listen(line) {
      lines.push(line);
      if (!line.startsWith(last)) return;
      engine.removeMessageListener(listen);
      resolve(lines);
    });
    engine.postMessage(text);
  });
}
