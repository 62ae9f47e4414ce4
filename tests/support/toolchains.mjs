// What a world needs of this machine's environment to build real projects.

import { homedir } from "node:os";
import { join } from "node:path";

/** A world has a home folder of its own, where rustup would find no toolchain. */
export const RUST = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup") };

/** For reaching package registries from behind a proxy. */
export const NETWORK = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^((https?|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i.test(name),
  ),
);
