// Serves site/ to this machine alone.

import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const servedir = fileURLToPath(new URL("../site", import.meta.url));
const { port } = await (await context({})).serve({ servedir, host: "127.0.0.1", port: Number(process.argv[2] ?? 8081) });
console.log(`http://127.0.0.1:${port}/`);
