import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { loadConfig } from "./config.js";
import { fileLine, summary } from "./report.js";
import { upload } from "./upload.js";

const folder = process.argv[2] ?? ".";
const config = loadConfig();
const uploaded = [];

for (const entry of await readdir(folder, { withFileTypes: true })) {
  if (entry.isFile()) {
    const file = await upload(join(folder, entry.name), config);
    console.log(fileLine(file));
    uploaded.push(file);
  }
}
console.log(summary(uploaded));
