// The demo with something on every screen, and the list of those screens. For checks of looks, and for pictures.

export const TASKS = { retry: 1, removeScript: 2, sizes: 3, dryRun: 4, quietMode: 5 };

/** A new demo whose commands are trusted, with its `.project`. The world needs MUSTER_DEMO_FAST. */
export async function openDemo(world) {
  const project = await world.muster("demo");
  const demo = Object.assign(world.at(project.path), { project });
  const settings = demo.exists("muster.toml") ? demo.read("muster.toml") : "";
  if (!settings.includes("[checks]"))
    demo.commit("Add a check", { "muster.toml": `[checks]\ntest = "node --test"\n\n${settings}` });
  await demo.muster("project", "trust");
  return demo;
}

/** A goal partly merged, two workflow runs, a review half done, and a card in every column. */
export async function fillDemo(demo) {
  await demo.muster("ask", "Add a dry run and a quiet mode, and document both", "--wait");
  await startAs(demo, "dev-1", TASKS.retry);
  await demo.muster("workflow", "run", "iterative-review", TASKS.retry, "--wait");
  await demo.muster("workflow", "run", "fresh-eyes", TASKS.retry, "--wait");
  await reviewHalfway(demo);
  await demo.muster("task", "edit", TASKS.retry, "--label", "network");
  await demo.muster("merge", TASKS.quietMode);
  await startAs(demo, "dev-2", TASKS.removeScript);

  await byHand(demo, "Ignore logs and local settings", { ".gitignore": "*.log\n.env\n" });
  const changelog = await byHand(demo, "Start a changelog", { "CHANGELOG.md": "# Changes\n\n## 1.4\n" });
  await demo.muster("review", "request-changes", changelog, "-m", "List what 1.4 changed");
}

async function startAs(demo, member, id) {
  await demo.muster("task", "edit", id, "--owner", member);
  await demo.muster("task", "start", id, "--wait");
}

async function reviewHalfway(demo) {
  const { retry } = TASKS;
  await demo.muster("review", "request", retry, "--reviewer", "user");
  const hunks = await demo.hunks(retry);
  const adding = (code) => hunks.find(({ added }) => added.includes(code)).id;
  const reason = "Leave the timeout alone. The load balancer gives up after 30 seconds anyway.";
  await demo.muster("hunk", "reject", retry, adding("120_000"), "-m", reason);
  await demo.muster("hunk", "accept", retry, ...["env.PARCEL_RETRIES", "node:test", "How often"].map(adding));
  const question = "A 429 can come with `Retry-After`. Wait that long when it does.";
  await demo.muster("comment", retry, question, "--file", "src/retry.js", "--line", 4);
}

export async function byHand(demo, title, files) {
  const { id, worktree } = await demo.manualTask(title);
  worktree.write(files);
  await demo.muster("task", "complete", id, "--wait");
  return id;
}
