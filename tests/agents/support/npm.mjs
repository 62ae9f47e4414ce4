// Lets a world install packages as this machine does. Its empty environment knows no registry, proxy or certificate.

import { execFileSync } from "node:child_process";
import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";

const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

function setting(name) {
  const value = output("npm", "config", "get", name);
  return ["null", "undefined", ""].includes(value) ? undefined : value;
}

/**
 * The variables with which npm reaches this machine's registry, whatever proxy the world has. The cache is this
 * machine's too: `muster agent install` takes the pinned versions, which scripts/test has already put there.
 */
export function npmVariables() {
  const registry = setting("registry");
  const proxy = setting("https-proxy") ?? process.env.HTTPS_PROXY ?? process.env.https_proxy;
  const variables = {
    npm_config_registry: registry,
    npm_config_cafile: setting("cafile"),
    npm_config_cache: setting("cache"),
    npm_config_offline: "false",
    npm_config_prefer_offline: "true",
    npm_config_update_notifier: "false",
    npm_config_https_proxy: proxy,
    npm_config_noproxy: proxy ? (process.env.NO_PROXY ?? process.env.no_proxy) : new URL(registry).hostname,
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
}

/** Gives a bare world the real npm and those variables. Call it before the world's engine starts. */
export function provideNpm(world) {
  symlinkSync(realpathSync(output("sh", "-c", "command -v npm")), join(world.env.PATH, "npm"));
  Object.assign(world.env, npmVariables());
}
