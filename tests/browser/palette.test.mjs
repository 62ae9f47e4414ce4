import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { demoWorld, REMOVE_SCRIPT, RETRY, SIZES } from "./demo-support.mjs";
import { press } from "./diff-support.mjs";
import { button, card, holdRequests, inState, openBoard, openPage, openTask } from "./support.mjs";

const palette = (page) => page.getByRole("dialog", { name: "Command palette" });

async function ask(page, text) {
  await page.getByRole("banner").waitFor();
  await press(page, "ControlOrMeta+k");
  await palette(page).getByRole("combobox").fill(text);
}

/** Enter must choose `expected` with no arrow pressed. */
async function run(page, text, expected) {
  await ask(page, text);
  await palette(page).getByRole("option", { name: expected, selected: true }).waitFor();
  await press(page, "Enter");
  await palette(page).waitFor({ state: "detached" });
}

const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();

test("the palette finds a task by its number, its words or a comment, in any project", async (t) => {
  const { world, demo } = await demoWorld(t);
  const other = await world.project();
  await other.muster("task", "add", "Paint the shed");
  await world.api("POST", `/api/projects/${demo.project.id}/tasks/2/comments`, {
    text: "Ask Zanzibar first",
  });
  const page = await openBoard(world, demo);

  await run(page, "3", SIZES.title);
  await heading(page, SIZES.title);
  await run(page, "#1", RETRY.title);
  await heading(page, RETRY.title);
  await run(page, "shed paint", "repo #1 Paint the shed");
  await heading(page, "Paint the shed");
  const answerSearch = await holdRequests(page, "/search");
  await ask(page, "zanzibar");
  await palette(page).getByText("Searching…").waitFor();
  await press(page, "Enter");
  answerSearch();
  await heading(page, REMOVE_SCRIPT.title);
  await demo.muster("task", "delete", SIZES.id);
  await run(page, "SHÖW sizes", SIZES.title);
  await inState(page, "Deleted");
  await run(page, "settings", "Settings");
  await page.waitForURL(/settings$/);
  await ask(page, "no such thing");
  await palette(page).getByText("Nothing matches").waitFor();
});

test("the palette offers only a task's legal actions, and never replaces an open dialog", async (t) => {
  const { world, demo } = await demoWorld(t);
  const page = await openBoard(world, demo);
  await card(page, RETRY.title).getByRole("link").focus();

  await ask(page, "");
  const actions = palette(page).getByRole("group", { name: `#1 ${RETRY.title}` });
  await actions.getByRole("option", { name: "Edit…" }).waitFor();
  assert.equal(await actions.getByRole("option", { name: /Approve|Merge/ }).count(), 0);
  await actions.getByRole("option", { name: "Start", exact: true }).click();
  await inState(page, "Completed");

  await press(page, "1");
  await button(page, /^Approve/).waitFor();
  await run(page, "request changes", "Request changes");
  await page.getByRole("dialog").getByRole("textbox").fill("Half a thought");
  await press(page, "ControlOrMeta+k");
  assert.equal(await palette(page).count(), 0);
  assert.equal(await page.getByRole("dialog").getByRole("textbox").inputValue(), "Half a thought");
});

test("the palette exports the board, and reaches the lead although the panel is folded", async (t) => {
  const { world, demo } = await demoWorld(t);
  const page = await openTask(world, demo, RETRY.id, "", { viewport: { width: 1024, height: 700 } });

  const [download] = await Promise.all([page.waitForEvent("download"), run(page, "export", "Export")]);
  assert.equal(JSON.parse(readFileSync(await download.path(), "utf8")).tasks.length, 3);
  await run(page, "ask the lead", "Ask the lead");
  await page.getByLabel("Ask the lead").and(page.locator(":focus")).waitFor();
});

test("the theme follows the system until one is chosen, and the choice survives a reload", async (t) => {
  const { world, demo } = await demoWorld(t);
  const page = await openBoard(world, demo);
  const [LIGHT, DARK] = ["rgb(247, 247, 245)", "rgb(20, 21, 23)"];
  const turns = (colour) =>
    until(
      `the page to be ${colour}`,
      async () => (await page.evaluate(() => getComputedStyle(document.body).backgroundColor)) === colour,
    );

  await turns(LIGHT);
  await page.emulateMedia({ colorScheme: "dark" });
  await turns(DARK);
  await run(page, "light", "Theme: light");
  await turns(LIGHT);
  await page.reload();
  await card(page, RETRY.title).waitFor();
  await turns(LIGHT);
  await run(page, "theme system", "Theme: system");
  await turns(DARK);
});

test("only what is new notifies, only out of sight, and a click leads to the task", async (t) => {
  const { world, demo } = await demoWorld(t);
  const other = await world.project();
  async function handIn(count) {
    const task = await other.manualTask(`Change ${count}`);
    task.worktree.write({ [`${count}.txt`]: "new\n" });
    await other.muster("task", "complete", task.id);
  }
  const counted = (count) =>
    until(`a count of ${count}`, async () => (await page.title()).startsWith(`(${count})`));
  await handIn(1);

  const page = await openBoard(world, demo);
  // A headless browser has no desktop to show a notification on, and no other window to give the focus to.
  await page.addInitScript(() => {
    Object.assign(window, { notices: [], inFront: false });
    document.hasFocus = () => window.inFront;
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, { body }) {
        window.notices.push(Object.assign(this, { text: `${title}. ${body}` }));
      }
      close() {}
    };
  });
  await page.reload();
  await run(page, "notifications", "Turn notifications on");
  await page.getByText("You will be notified").waitFor();
  await page.reload();
  await counted(1);

  await handIn(2);
  await counted(2);
  await page.evaluate(() => Object.assign(window, { inFront: true }) && null);
  await handIn(3);
  await counted(3);
  await run(page, "notifications", "Turn notifications off");
  await page.evaluate(() => Object.assign(window, { inFront: false }) && null);
  await handIn(4);
  await counted(4);

  assert.deepEqual(await page.evaluate(() => window.notices.map(({ text }) => text)), [
    "repo: #2 is ready for review. Change 2",
  ]);
  await page.evaluate(() => window.notices[0].onclick());
  await heading(page, "Change 2");
});

test("the cost chart shows a day of unknown cost as unknown, not as nothing", async (t) => {
  const { world, demo } = await demoWorld(t);
  await demo.muster("task", "start", RETRY.id, "--wait");
  const [row] = (await world.api("GET", `/api/projects/${demo.project.id}/usage`)).days;
  const page = await openPage(world, `/projects/${demo.project.id}/team`);

  await button(page, "Cost").click();
  const day = page.getByRole("figure", { name: "Cost by day and member" }).getByRole("img");
  assert.match(await day.getAttribute("aria-label"), new RegExp(`^${row.member}, .*: cost unknown, 1 turn$`));
  assert.equal(await day.textContent(), "?");
});
