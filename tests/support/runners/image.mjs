// A root file system made of this machine's own programs, so that no test needs a registry.

import { createHash } from "node:crypto";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { projectRoot } from "../world.mjs";
import { FAR_MARK, output } from "./machine.mjs";

const COREUTILS = `base64 basename cat chmod cksum comm cp cut date dd dirname du echo env expr false head id ln ls mkdir
  mkfifo mktemp mv nice nohup od printenv printf pwd readlink realpath rm rmdir seq sha256sum sleep sort stat stdbuf tail
  tee test timeout touch tr true uname uniq wc whoami`;
const OTHERS = "sh bash grep sed find xargs tar setsid";

/** Each program that the far side has besides git, with its path here. */
export function basicPrograms() {
  const names = `${COREUTILS} ${OTHERS}`.split(/\s+/);
  return { ...Object.fromEntries(names.map((name) => [name, onPath(name)])), node: process.execPath };
}

/** A shell would name its own `echo` and `test`. */
function onPath(name) {
  const paths = process.env.PATH.split(":").map((folder) => join(folder, name));
  const path = paths.find(existsSync);
  if (!path) throw new Error(`${name} is not on the PATH`);
  return path;
}

/** The path of a tarball for `podman import`. It is kept until one of its programs changes. */
export async function rootTarball({ hasGit }) {
  const programs = basicPrograms();
  if (hasGit) programs.git = onPath("git");
  else delete programs.node;
  const versions = Object.values(programs).map((path) => [path, statSync(path).mtimeMs]);
  const key = createHash("sha256").update(`${versions}${fill}`).digest("hex").slice(0, 16);
  const cache = join(projectRoot, "target/tools/images");
  const tarball = join(cache, `${key}.tar`);
  if (existsSync(tarball)) return tarball;

  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(join(cache, "draft-"));
  await fill(join(draft, "root"), programs);
  await output("tar", ["-cf", "root.tar", "-C", "root", "."], { cwd: draft });
  // Another file's tests may be building the same one.
  renameSync(join(draft, "root.tar"), tarball);
  rmSync(draft, { recursive: true });
  return tarball;
}

async function fill(root, programs) {
  const copy = (from, to) => {
    mkdirSync(dirname(join(root, to)), { recursive: true });
    copyFileSync(from, join(root, to));
  };
  for (const [name, path] of Object.entries(programs)) copy(path, `usr/bin/${name}`);
  const libraries = (await output("ldd", Object.values(programs))).match(/\/\S+(?= \(0x)/g);
  for (const path of new Set(libraries)) copy(path, path);
  symlinkSync("usr/bin", join(root, "bin"));
  if (programs.git) {
    for (const name of ["upload-pack", "receive-pack"]) symlinkSync("git", join(root, `usr/bin/git-${name}`));
    mkdirSync(join(root, await output("git", ["--exec-path"]), "../../share/git-core/templates"), {
      recursive: true,
    });
  }
  for (const folder of ["etc", "root", "run", "tmp"]) mkdirSync(join(root, folder));
  chmodSync(join(root, "tmp"), 0o1777);
  writeFileSync(join(root, FAR_MARK), "");
  writeFileSync(join(root, "etc/passwd"), "root:x:0:0::/root:/bin/sh\n");
  writeFileSync(join(root, "etc/group"), "root:x:0:\n");
}
