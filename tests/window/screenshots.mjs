// Takes the README's pictures: the demo, in the real window. scripts/screenshots runs this.

import { join } from "node:path";
import { projectRoot, World } from "../support/world.mjs";
import { openWindow, text } from "./window.mjs";

const [RETRY, REMOVE_SCRIPT, QUIET_MODE] = [1, 2, 5];

await photograph("review.png", async (world, demo, board) => {
  await sendToReview(demo);
  const env = { GTK_THEME: "Adwaita:dark" };
  const window = await openWindow(world, { route: `${board}/tasks/${RETRY}`, env });
  await window.shows(text("0 of 8 decided"));
  await reviewHalfway(demo);
  await window.shows(text("Retry-After"));
  await window.shows(text("Run again"));
  await window.shows("//*[@data-line]//span[@class][. = 'import']");
  return window;
});

await photograph("board.png", async (world, demo, board) => {
  await demo.muster("ask", "Add a dry run and a quiet mode, and document both", "--wait");
  await sendToReview(demo);
  await reviewHalfway(demo);
  await fillBoard(demo);
  const window = await openWindow(world, { route: board });
  for (const words of ["Allow", "Your turn", "waiting for you", "Checks pass"])
    await window.shows(text(words));
  return window;
});

/** `arrange` gets a new demo, and gives the window once it shows the scene. */
async function photograph(name, arrange) {
  const world = new World({ env: { MUSTER_DEMO_FAST: "1" } });
  try {
    const { id, path } = await world.muster("demo");
    const demo = world.at(path);
    if (!demo.exists("muster.toml"))
      demo.commit("Add a check", { "muster.toml": '[checks]\ntest = "node --test"\n' });
    await demo.muster("project", "trust");
    const window = await arrange(world, demo, `/projects/${id}`);
    world.at(join(projectRoot, "docs/images")).write({ [name]: await window.screenshot() });
  } finally {
    await world.dispose();
  }
}

async function startAs(demo, member, id) {
  await demo.muster("task", "edit", id, "--owner", member);
  await demo.muster("task", "start", id, "--wait");
}

async function sendToReview(demo) {
  await startAs(demo, "dev-1", RETRY);
  await demo.muster("review", "request", RETRY, "--reviewer", "user");
}

async function reviewHalfway(demo) {
  const hunks = await demo.hunks(RETRY);
  const adding = (code) => hunks.find(({ added }) => added.includes(code)).id;
  const reason = "Leave the timeout alone. The load balancer gives up after 30 seconds anyway.";
  await demo.muster("hunk", "reject", RETRY, adding("120_000"), "-m", reason);
  await demo.muster("hunk", "accept", RETRY, ...["env.PARCEL_RETRIES", "node:test", "How often"].map(adding));
  const question = "A 429 can come with `Retry-After`. Wait that long when it does.";
  await demo.muster("comment", RETRY, question, "--file", "src/retry.js", "--line", 4);
}

async function fillBoard(demo) {
  await demo.muster("merge", QUIET_MODE);
  await startAs(demo, "dev-2", REMOVE_SCRIPT);

  await byHand(demo, "Ignore logs and local settings", { ".gitignore": "*.log\n.env\n" });
  const changelog = await byHand(demo, "Start a changelog", { "CHANGELOG.md": "# Changes\n\n## 1.4\n" });
  await demo.muster("review", "request-changes", changelog, "-m", "List what 1.4 changed");
}

async function byHand(demo, title, files) {
  const { id, worktree } = await demo.manualTask(title);
  worktree.write(files);
  await demo.muster("task", "complete", id, "--wait");
  return id;
}
