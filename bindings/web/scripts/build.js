// Builds the npm package into dist/, with ShogiHome's folder as dist/engine/, and the page into site/.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { manifest } from "./shogihome.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const TARGET = "wasm32-unknown-unknown", OUTPUT = "../../target/web";
const LIBRARIES = ["@fluent/bundle", "idb-keyval"];

// The deepest searches need this much stack.
const flags = `-C target-feature=+simd128 -C link-arg=-zstack-size=${8 << 20} -C strip=symbols`;
execFileSync("cargo", ["build", "--release", "--locked", "-p", "idaten-web", "--target", TARGET, "--target-dir", OUTPUT], {
  stdio: "inherit",
  env: { ...process.env, RUSTFLAGS: flags },
});

for (const folder of ["dist", "site"]) rmSync(folder, { recursive: true, force: true });
mkdirSync("dist/engine", { recursive: true });
copyFileSync(`${OUTPUT}/${TARGET}/release/idaten_web.wasm`, "dist/engine/idaten.wasm");
/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, target: ["es2022", "safari16.4"], charset: "utf8" };
await build({ ...common, entryPoints: ["engine/index.ts"], format: "esm", outfile: "dist/engine/idaten.js" });
await build({ ...common, entryPoints: ["engine/worker.ts"], outfile: "dist/engine/idaten-worker.js" });
writeFileSync("dist/engine/engine.json", `${JSON.stringify(await manifest(), null, 2)}\n`);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "engine/tsconfig.types.json"], { stdio: "inherit" });
mkdirSync("dist/types");
copyFileSync(`${OUTPUT}/types/bindings/web/engine/index.d.ts`, "dist/types/index.d.ts");
for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(`../../${name}`, `dist/engine/${name}`);

cpSync("page/static", "site", { recursive: true });
for (const name of ["idaten.wasm", "idaten-worker.js", "LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(`dist/engine/${name}`, `site/${name}`);
const notices = LIBRARIES.map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((it) => /^licen[cs]e/i.test(it));
  return `${name}\n\n${file ? readFileSync(`node_modules/${name}/${file}`, "utf8") : "Apache-2.0: see LICENSE-APACHE.\n"}`;
});
writeFileSync("site/LICENSE-LIBRARIES", notices.join("\n"));
await build({ ...common, entryPoints: ["page/main.ts"], format: "esm", outfile: "site/page.js", minify: true, loader: { ".ftl": "text" } });

const files = readdirSync("site").filter((name) => !name.startsWith("LICENSE")).sort();
const version = files.reduce((hash, name) => hash.update(readFileSync(`site/${name}`)), createHash("sha256")).digest("hex");
const define = { FILES: JSON.stringify(files), VERSION: JSON.stringify(version) };
await build({ ...common, entryPoints: ["page/offline/worker.ts"], outfile: "site/offline.js", define });
