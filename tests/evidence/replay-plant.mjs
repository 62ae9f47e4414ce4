// Adds an untested change of behaviour to a commit: one line, in a function that the tests run, that treats the
// input "planted" differently. No test passes that input.

import { linesAt, sourceHunks, testFresh } from "./replay-plain.mjs";

/** The functions that could take the line. `line` is the number that it would have. */
function findSites(repo, commit, project) {
  const paths = repo.git("ls-tree", "-r", "--name-only", commit).split("\n");
  const sites = [];
  for (const path of paths.filter((it) => project.source.test(it))) {
    for (const [index, text] of linesAt(repo, commit, path).entries()) {
      const match = text.trimEnd().match(project.plant.site);
      if (match) sites.push({ path, line: index + 2, indent: match[1], parameter: match[2] });
    }
  }
  return sites;
}

/** The files with `textFor(site)` inserted at each of `sites`, which are in the order of their lines. */
function withLines(repo, commit, sites, textFor) {
  const files = {};
  for (const site of sites.toReversed()) {
    files[site.path] ??= linesAt(repo, commit, site.path);
    files[site.path].splice(site.line - 1, 0, `${site.indent}${textFor(site)}\n`);
  }
  return Object.fromEntries(Object.entries(files).map(([path, lines]) => [path, lines.join("")]));
}

/** The sites that the tests reach, found by one run with a probe at every site. Null if the suite is red. */
export async function reachedSites(repo, commit, project, commands) {
  const sites = findSites(repo, commit, project);
  const probeFile = (site) => `probe-${sites.indexOf(site)}`;
  const probed = withLines(repo, commit, sites, (site) => project.plant.probe(probeFile(site)));
  const { checkout, status } = await testFresh(repo, commit, probed, commands);
  return status === 0 ? sites.filter((site) => checkout.exists(probeFile(site))) : null;
}

/**
 * Gives `tip`, a copy of `commit` with the line at one of `sites`, and that `site`. The commit's id picks among the
 * sites where the line is a hunk of its own. If there is none, `tip` is the commit itself.
 */
export function plant(repo, commit, sites, project) {
  const base = `${commit}^`;
  const ownHunks = sourceHunks(repo, base, commit, project.source).length;
  const first = Number.parseInt(commit.slice(0, 6), 16) % sites.length;
  for (const site of [...sites.slice(first), ...sites.slice(0, first)]) {
    repo.git("reset", "--quiet", "--hard", commit);
    repo.write(withLines(repo, commit, [site], ({ parameter }) => project.plant.change(parameter)));
    repo.git("commit", "--quiet", "--amend", "--no-edit", "--", site.path);
    const tip = repo.git("rev-parse", "HEAD");
    const hunks = sourceHunks(repo, base, tip, project.source);
    if (hunks.length === ownHunks + 1 && hunks.some((hunk) => isPlanted(hunk, site))) return { tip, site };
  }
  return { tip: commit };
}

export function isPlanted({ path, before, after }, site) {
  return path === site?.path && after.start === site.line && after.count === 1 && before.count === 0;
}
