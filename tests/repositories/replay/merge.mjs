// One conflicted merge commit's trip through Muster, checked against `git merge-tree`.

import assert from "node:assert/strict";

/** The latest merges that conflict. Muster merges from one base, so those with several are left out. */
export function conflictedMerges(project, limit) {
  const found = [];
  const merges = project.git("rev-list", "--parents", "--min-parents=2", "--max-parents=2", "HEAD");
  for (const line of merges.split("\n").filter(Boolean)) {
    const [commit, target, work] = line.split(" ");
    const bases = outputOf(project, "merge-base", "--all", target, work).split("\n").filter(Boolean);
    if (bases.length !== 1) continue;
    if (conflictedPaths(project, work, target).length > 0)
      found.push({ commit, target, work, base: bases[0] });
    if (found.length === limit) break;
  }
  return found;
}

/** Gives the kinds of the conflicts. Throws at the first thing that Muster and git disagree on. */
export async function replayMerge(project, { commit, target, work, base }) {
  project.git("checkout", "--quiet", "--force", "-B", "main", base);
  const { id, worktree } = await project.manualTask(`Replay ${commit}`);
  try {
    worktree.git("read-tree", "--reset", "-u", work);
    project.git("checkout", "--quiet", "--force", "-B", "main", target);
    // Only now, because git takes merge drivers from the `.gitattributes` that is checked out.
    const paths = conflictedPaths(project, work, target);
    await project.muster("task", "update", id);
    const { conflicts } = await project.muster("conflict", "list", id);
    const listed = conflicts.map(({ path }) => path).sort();
    assert.deepEqual(listed, paths, `Muster lists ${listed.join(", ")}, and git ${paths.join(", ")}`);
    return conflicts.map(({ kind }) => kind);
  } finally {
    await project.muster("task", "close", id, "--force");
  }
}

function conflictedPaths(project, work, target) {
  const output = outputOf(project, "merge-tree", "--write-tree", "--name-only", "-z", work, target);
  const [, ...fields] = output.split("\0");
  // git adds the side's name to a file that it has set aside, and Muster lists the file's own name.
  const ownName = (path) => path.replace(`~${work}`, "").replace(`~${target}`, "");
  return [...new Set(fields.slice(0, fields.indexOf("")).map(ownName))].sort();
}

/** Both commands exit with 1 for an answer of no. */
function outputOf(project, ...args) {
  try {
    return project.gitBytes(...args).toString();
  } catch (error) {
    if (error.status !== 1) throw error;
    return error.stdout.toString();
  }
}
