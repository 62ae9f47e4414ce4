import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { becomes, block, cursorAt, diffOf, press } from "./diff-support.mjs";
import { configuredProject, heldUntil } from "./gates-support.mjs";
import { button, card, inState, openTask, region } from "./support.mjs";

/** Runs the cases, and writes both reports. The coverage says that the body of `refund` never ran. */
const RUNNER = `. src/a.sh; . src/b.sh; . src/c.sh
status=0
check() {
  if [ "$2" = "$3" ]; then echo "<testcase name=\\"$1\\"/>" >&3; return; fi
  echo "<testcase name=\\"$1\\"><failure message=\\"got $2\\"/></testcase>" >&3
  echo "<b>$1</b> went wrong"; status=1
}
{ echo '<testsuite>' >&3; . tests/cases.sh; echo '</testsuite>' >&3; } 3> junit.xml
printf 'SF:src/c.sh\\nDA:1,1\\nDA:2,0\\nDA:12,1\\nend_of_record\\n' > lcov.info
exit $status
`;

const values = (refund, fee) => `refund() {\n  echo ${refund}\n}\n${"\n".repeat(8)}FEE=${fee}\n`;
const cases = (tax, fee) => `check taxes "$TAX" ${tax}\ncheck fees "$FEE" ${fee}\n`;

const FILES = {
  ".gitignore": "junit.xml\nlcov.info\n",
  "src/a.sh": "TAX=10\n",
  "src/b.sh": "UNIT=g\n",
  "src/c.sh": values(1, 1),
  "tests/run.sh": RUNNER,
  "tests/cases.sh": cases(10, 1),
};

const config = (evidence = "") =>
  `[checks]\ntest = "sh tests/run.sh"\n[evidence]\njunit = "junit.xml"\ncoverage = "lcov.info"\n${evidence}\n`;

const panelOf = (page) => page.getByRole("region", { name: "Evidence on revision" });

/** Each block's name, and how far down the page it is. */
const blocksOnScreen = (page) =>
  diffOf(page)
    .getByRole("group")
    .evaluateAll((headers) => headers.map((it) => [it.ariaLabel, it.getBoundingClientRect().top]));

const placesOnScreen = async (page) =>
  (await blocksOnScreen(page)).map(([name]) => name.replace("Change at ", ""));

test("marks arrive without moving the diff, lead to their experiments, and go out of date", async (t) => {
  const held = `command = '''${heldUntil("go")}; sh tests/run.sh'''`;
  const { world, repository, completed, release } = await configuredProject(t, config(held), {
    evidence: true,
    files: FILES,
  });
  const edits = { "src/a.sh": "TAX=20\n", "src/c.sh": values(2, 3), "tests/cases.sh": cases(20, 3) };
  const { id, worktree } = await completed("Raise prices", edits);
  const viewport = { width: 1456, height: 1100 };
  const page = await openTask(world, repository, id, "", { aids: true, viewport });
  const dialog = page.getByRole("dialog");

  await panelOf(page).getByText("0 of 3 tried").waitFor();
  await button(panelOf(page), "Stop").click();
  await button(panelOf(page), "Go on").click();
  await button(block(page, "src/c.sh:2"), "Not tried").waitFor();
  const before = await blocksOnScreen(page);
  release("go");
  await button(panelOf(page), "Run again").waitFor();
  await button(block(page, "src/a.sh:1"), "Pinned").waitFor();
  await button(block(page, "src/c.sh:2"), "Unpinned").waitFor();
  await button(page, "Select line 2, which no test ran").waitFor();
  await button(page, "Fold and reorder").waitFor();
  assert.deepEqual(await blocksOnScreen(page), before);
  // If the first aids came late too, the button is offered for those, and then again for the evidence.
  await becomes(async () => {
    await button(page, "Fold and reorder").evaluateAll((offers) => offers[0]?.click());
    return (await placesOnScreen(page))[0];
  }, "src/c.sh:2");

  await button(block(page, "src/a.sh:1"), "Pinned").click();
  await dialog.getByRole("listitem").getByText("taxes").waitFor();
  await dialog.getByText("<b>taxes</b> went wrong").waitFor();
  await press(page, "Escape");
  await dialog.waitFor({ state: "detached" });

  await press(page, "Shift+T");
  await page.getByText("The filter leaves out 1 hunk of this file").waitFor();
  await page.reload();
  await cursorAt(page, "src/c.sh:2");
  assert.ok(!(await placesOnScreen(page)).includes("src/a.sh:1"));
  await press(page, "t");
  await dialog.getByText("Unpinned", { exact: true }).waitFor();
  await press(page, "Escape");
  await dialog.waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Filter files").inputValue(), "has:gap");
  await press(page, "Escape", "v");
  await block(page, "src/a.sh:1").waitFor();
  await page.locator("[data-column='1'][data-never-ran]").waitFor();

  await press(page, "b");
  await card(page, "2 of 3 hunks pinned").getByRole("link").click();
  await diffOf(page).waitFor();
  worktree.write({ "src/b.sh": "UNIT=kg\n" });
  await button(block(page, "src/a.sh:1"), "Pinned, out of date").waitFor();
  assert.equal(await page.locator("[data-never-ran]").count(), 0);
  await press(page, "b");
  await card(page, "Evidence is out of date").waitFor();
});

test("a hollow test is flagged, its owner is asked for a better one, and a refused merge can be overridden", async (t) => {
  const project = await configuredProject(t, config("required = true"), { evidence: true, files: FILES });
  const puppet = await addPuppet(t, project.world);
  const turn = await puppet.begin(project.repository, "Use kilograms");
  await turn.finish(project.repository, {
    "src/b.sh": "UNIT=kg\n",
    "tests/cases.sh": `${cases(10, 1)}check units 1 1\n`,
  });
  const page = await project.open();
  const dialog = page.getByRole("dialog");

  await card(page, "Tests pass without the change").filter({ hasText: "0 of 1 hunk pinned" }).waitFor();
  await card(page, "Use kilograms").getByRole("link").click();
  await page.getByRole("link", { name: "Changes" }).click();
  await button(panelOf(page), "Details").click();
  await dialog.getByText("Passes without the change", { exact: true }).waitFor();
  await button(dialog, "Ask for tests").click();
  const followUp = await puppet.nextTurn();
  assert.match(followUp.prompt, /src\/b\.sh:1/);
  await press(page, "Escape");
  await dialog.waitFor({ state: "detached" });

  await followUp.finish(project.repository, {});
  await project.api("GET", `/tasks/${turn.id}/wait`);
  await project.repository.muster("evidence", turn.id, "--wait");
  await project.repository.muster("review", "approve", turn.id);
  assert.equal((await project.repository.refusal("merge", turn.id)).code, "evidence_lacking");
  await button(region(page, "Merge"), "Override…").click();
  await dialog.getByLabel("Reason to override").fill("It is only a label");
  await button(dialog, "Merge anyway").click();
  await inState(page, "Merged");
});

test("the evidence command needs trust, a failed check names its tests, and the settings keep every key", async (t) => {
  const evidence = 'command = "sh tests/run.sh --all"\ntests = ["tests/**"]\nrequired = true';
  const { api, completed, open } = await configuredProject(t, config(evidence), {
    evidence: true,
    files: FILES,
    trusted: false,
  });
  const before = (await api("GET", "/settings")).config.evidence;
  const page = await open("/settings");
  await region(page, "Commands to trust").getByText("sh tests/run.sh --all").waitFor();
  await button(page, "Trust these commands").click();
  await region(page, "Commands to trust").waitFor({ state: "detached" });
  await region(page, "Evidence").getByLabel("Time for evidence").fill("90");
  await press(page, "Control+Enter");
  await page.getByText("Saved muster.toml").waitFor();
  assert.deepEqual((await api("GET", "/settings")).config.evidence, { ...before, seconds: 90 });

  const asked = [];
  page.on("request", (request) => request.url().endsWith("/evidence") && asked.push(request.url()));
  await completed("Break the tax", { "src/a.sh": "TAX=0\n" });
  await page.getByRole("link", { name: "Board" }).click();
  await card(page, "Checks failed").getByRole("link").click();
  const checks = page.getByRole("region", { name: "Checks on revision" });
  await checks.getByRole("list", { name: "Failing tests" }).getByText("taxes").waitFor();
  await button(checks, "test").click();
  await page.getByRole("dialog").getByRole("listitem").getByText("got 0").waitFor();
  assert.deepEqual(asked, []);
});
