// Files on disk, exactly. Names and contents are strings with one character for each byte, so that
// any bytes can be written in a test and shown in a failure.

import * as fs from "node:fs";
import { dirname } from "node:path";

export const executable = (content) => ({ executable: content });
export const link = (target) => ({ symlink: target });
export const utf8 = (text) => Buffer.from(text).toString("latin1");

const bytes = (text) => Buffer.from(text, "latin1");

/** Writes `{path: content}` over whatever is there, in order; null removes the path. */
export function lay(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = `${utf8(folder.path)}/${name}`;
    fs.rmSync(bytes(path), { recursive: true, force: true });
    if (content === null) continue;
    fs.mkdirSync(bytes(dirname(path)), { recursive: true });
    if (content.symlink) fs.symlinkSync(bytes(content.symlink), bytes(path));
    else if (content.executable) fs.writeFileSync(bytes(path), bytes(content.executable), { mode: 0o755 });
    else fs.writeFileSync(bytes(path), bytes(content));
  }
}

/** Every file in a folder but git's own, in the form that `lay` takes. */
export function filesIn(folder) {
  const files = {};
  const visit = (prefix) => {
    const directory = `${utf8(folder.path)}/${prefix}`;
    for (const name of fs.readdirSync(bytes(directory), "latin1")) {
      if (name === ".git") continue;
      const path = bytes(directory + name);
      const stat = fs.lstatSync(path);
      if (stat.isDirectory()) visit(`${prefix}${name}/`);
      else if (stat.isSymbolicLink()) files[prefix + name] = link(fs.readlinkSync(path, "latin1"));
      else if (stat.mode & 0o100) files[prefix + name] = executable(fs.readFileSync(path, "latin1"));
      else files[prefix + name] = fs.readFileSync(path, "latin1");
    }
  };
  visit("");
  return files;
}

/** `files` as they are once `changes` have been laid over them. */
export function changed(files, changes) {
  return Object.fromEntries(
    Object.entries({ ...files, ...changes }).filter(([, content]) => content !== null),
  );
}

/** What git stores at `path` on a branch. Filters make that differ from the file. */
export function stored(repository, path, branch = "main") {
  return repository.gitBytes("cat-file", "blob", `${branch}:${path}`).toString("latin1");
}
