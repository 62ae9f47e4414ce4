// The real package managers, as a person uses them on a small project. They reach the public registries.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { NETWORK, RUST } from "../support/toolchains.mjs";
import { projectRoot } from "../support/world.mjs";

const TOOLS = ["tests/gates/tools/node_modules/.bin", "target/tools/pre-commit/bin"];

export const ENV = {
  ...RUST,
  ...NETWORK,
  PATH: [...TOOLS.map((folder) => join(projectRoot, folder)), process.env.PATH].join(":"),
};

export const sh = (folder, command) =>
  promisify(execFile)("sh", ["-c", command], { cwd: folder.path, env: folder.env });

const NODE = {
  manifest: "package.json",
  files: {
    "package.json": '{\n  "name": "shop",\n  "version": "1.0.0"\n}\n',
    ".gitignore": "node_modules\n",
  },
  packages: { "is-odd": "@3.0.1", "left-pad": "@1.3.0", isarray: "@2.0.5", inherits: "@2.0.4", ms: "@2.1.3" },
  brought: "is-number",
};

/**
 * `packages` has what pins each to a version, and the first brings `brought`. `verify` fails unless the lockfile
 * matches the manifest.
 */
export const MANAGERS = {
  npm: {
    ...NODE,
    lockfile: "package-lock.json",
    lock: "npm install --package-lock-only",
    add: "npm install --package-lock-only",
    verify: "npm ci",
  },
  pnpm: {
    ...NODE,
    lockfile: "pnpm-lock.yaml",
    lock: "pnpm install --lockfile-only",
    add: "pnpm add --lockfile-only",
    verify: "pnpm install --frozen-lockfile",
  },
  yarn: {
    ...NODE,
    lockfile: "yarn.lock",
    lock: "yarn install",
    add: "yarn add",
    verify: "yarn install --frozen-lockfile",
  },
  cargo: {
    manifest: "Cargo.toml",
    lockfile: "Cargo.lock",
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\n',
      "src/lib.rs": "",
    },
    packages: { itertools: "@=0.14.0", itoa: "@=1.0.15", ryu: "@=1.0.20" },
    brought: "either",
    lock: "cargo generate-lockfile",
    add: "cargo add",
    verify: "cargo update --workspace --locked",
  },
  uv: {
    manifest: "pyproject.toml",
    lockfile: "uv.lock",
    files: {
      "pyproject.toml":
        '[project]\nname = "shop"\nversion = "1.0.0"\nrequires-python = ">=3.10"\ndependencies = []\n',
    },
    packages: { "python-dateutil": "==2.9.0.post0", idna: "==3.10", iniconfig: "==2.1.0" },
    brought: "six",
    lock: "uv lock",
    add: "uv add --no-sync",
    verify: "uv lock --check",
  },
};
