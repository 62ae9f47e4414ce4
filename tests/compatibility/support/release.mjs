// The folders in `releases/`, and the JSON files in each.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../releases", import.meta.url));

export const releaseFolder = (name) => join(ROOT, name);
export const releaseNames = () => readdirSync(ROOT);

export const readRecord = (release, name) => JSON.parse(readFileSync(join(release, `${name}.json`), "utf8"));

/** One entry on each line, so that a search finds it whole. */
export function writeRecord(release, name, entries) {
  const lines = Object.entries(entries).map((entry) => entry.map((it) => JSON.stringify(it)).join(": "));
  writeFileSync(join(release, `${name}.json`), `{\n${lines.join(",\n")}\n}\n`);
}
