import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { demoWorld, RETRY } from "./demo-support.mjs";
import { press } from "./diff-support.mjs";
import { button, card, chooseFromMenu, createFastWorld, openBoard, openPage, region } from "./support.mjs";

/** A project with these tasks, each a title or a `NewTask`. */
async function boardOf(t, tasks) {
  const world = createFastWorld(t);
  const repository = await world.project();
  const connection = await world.connection();
  const api = (method, path, body) =>
    world.api(method, `/api/projects/${repository.project.id}${path}`, body, connection);
  for (const task of tasks) await api("POST", "/tasks", task.title ? task : { title: task });
  const order = async () => (await api("GET", "/tasks")).tasks.map(({ id }) => id).join();
  return { world, repository, api, order };
}

const chores = (count) => Array.from({ length: count }, (_, index) => `Chore ${index + 1}.`);

const titles = (scope) => scope.locator("[data-card]").allTextContents();

const shows = (scope, expected) =>
  until(`the cards to be ${expected}`, async () => String(await titles(scope)) === String(expected));

/** Holds `source` just inside the top of `target`, until `page.mouse.up()`. */
async function dragOver(page, source, target) {
  await source.hover();
  await page.mouse.down();
  const { x, y, width } = await target.boundingBox();
  await page.mouse.move(x + width / 2, y + 6, { steps: 6 });
}

async function drag(page, source, target, meaning) {
  await dragOver(page, source, target);
  await page.getByText(meaning).waitFor();
  await page.mouse.up();
}

test("filters find words in comments, survive a reload, and say when nothing matches", async (t) => {
  const { world, repository, api } = await boardOf(t, [
    { title: "Élan in the title", labels: ["bug"] },
    { title: "Quiet one", labels: ["docs"] },
    "Third",
  ]);
  await api("POST", "/tasks/2/comments", { text: "The <b>proxy</b> drops it" });
  const page = await openBoard(world, repository);
  await shows(page, ["Élan in the title", "Quiet one", "Third"]);

  await press(page, "/");
  await page.keyboard.type("proxy");
  await card(page, "Quiet one").getByText("The <b>proxy</b> drops it").waitFor();
  await page.reload();
  await shows(page, ["Quiet one"]);
  await page.getByLabel("Search the board").fill("#3");
  await shows(page, ["Third"]);
  await page.getByLabel("Search the board").fill("élan");
  await shows(page, ["Élan in the title"]);

  await button(page, "Label").click();
  await page.getByRole("menuitem", { name: "docs" }).click();
  await page.getByText("Nothing matches").waitFor();
  assert.match(page.url(), /q=%C3%A9lan&label=docs$/);
  await button(page, "Clear the filters").click();
  await shows(page, ["Élan in the title", "Quiet one", "Third"]);
});

test("a drop does what the move means, an illegal one nothing, and no approval goes unconfirmed", async (t) => {
  const { world, demo } = await demoWorld(t);
  const page = await openBoard(world, demo);
  const retry = card(page, RETRY.title);
  const column = async () => (await demo.muster("task", "show", RETRY.id)).column;

  await drag(page, retry, region(page, "Approved"), "#1 can't go here");
  await page.getByRole("alert").getByText("Can't review a task that is still to do").waitFor();
  assert.equal(await column(), "todo");
  await drag(page, retry, region(page, "In progress"), "#1 to In progress: Start");
  await retry.getByText("Your turn").waitFor();

  await button(page, "Needs me").click();
  await shows(page, [RETRY.title]);
  await dragOver(page, retry, region(page, "Approved"));
  await page.getByText("#1 to Approved").waitFor();
  await press(page, "Escape");
  await page.mouse.up();
  assert.match(page.url(), /needs=me$/, "Escape puts the card back, and does no more");
  await drag(page, retry, region(page, "Approved"), "#1 to Approved: Approve");
  await page
    .getByRole("dialog")
    .getByText(/Lets in \d+ hunks that you haven't read/)
    .waitFor();
  assert.notEqual(await column(), "approved");
  await press(page, "ControlOrMeta+Enter");
  await card(region(page, "Approved"), RETRY.title).waitFor();
  assert.equal(await column(), "approved");
});

test("cards keep the order that the pointer or the keys give them", async (t) => {
  const { world, repository, order } = await boardOf(t, ["Alpha", "Beta", "Gamma"]);
  const page = await openBoard(world, repository);
  const inOrder = (ids) => until(`the order ${ids}`, async () => (await order()) === ids);

  await drag(page, card(page, "Gamma"), card(page, "Alpha"), "#3 in place 1 of 3");
  await shows(page, ["Gamma", "Alpha", "Beta"]);
  await inOrder("3,1,2");

  await page.getByRole("link", { name: "Gamma" }).focus();
  await press(page, "Space", "j", "Escape", "Space", "j", "j", "j", "Space");
  await shows(page, ["Alpha", "Beta", "Gamma"]);
  await inOrder("1,2,3");
  await press(page, "Space", "k", "Enter");
  await inOrder("1,3,2");
  await shows(page, ["Alpha", "Gamma", "Beta"]);

  await press(page, "Space", "l", "l");
  await page.getByText("#3 to In progress: Start").waitFor();
  await press(page, "Space");
  await page.getByRole("dialog", { name: "Start #3" }).waitFor();
});

test("labels complete from those in use, and one that is still being typed is saved", async (t) => {
  const { world, repository, api } = await boardOf(t, [{ title: "First", labels: ["backend"] }]);
  const page = await openBoard(world, repository);
  await card(page, "First").getByText("backend").waitFor();

  await press(page, "c");
  await page.keyboard.type("Second");
  await page.getByRole("textbox", { name: "Labels" }).pressSequentially("b");
  await page.getByRole("option", { name: "backend" }).waitFor();
  await press(page, "Escape", "a", "Enter");
  await page.keyboard.type("急ぎ");
  await button(page, "Create").click();
  await card(page, "Second").getByText("急ぎ").waitFor();
  assert.deepEqual((await api("GET", "/tasks/2")).labels, ["backend", "急ぎ"]);

  await card(page, "Second").click();
  await chooseFromMenu(page, "Edit…");
  await page.getByRole("textbox", { name: "Labels" }).fill("");
  await button(page, "Save").click();
  await until("the labels to go", async () => (await api("GET", "/tasks/2")).labels.length === 0);
});

test("a board of 1,000 tasks draws few of them, and each can still be reached", async (t) => {
  const { world, repository } = await boardOf(t, chores(1000));
  const page = await openBoard(world, repository);
  await region(page, "To do").getByRole("heading", { name: "To do 1000" }).waitFor();
  assert.ok((await titles(page)).length < 100);

  await button(page, /more$/).scrollIntoViewIfNeeded();
  await card(page, "Chore 45.").waitFor();
  await page.getByLabel("Search the board").fill("chore 987.");
  await shows(page, ["Chore 987."]);
});

test("what another project needs is named, and is one click away with the panel folded", async (t) => {
  const { world, demo } = await demoWorld(t);
  const other = await world.project();
  await demo.muster("task", "start", RETRY.id, "--wait");
  const page = await openPage(world, `/projects/${other.project.id}/team`, {
    viewport: { width: 1024, height: 700 },
  });

  await page.getByRole("link", { name: "Needs you · 1" }).click();
  await region(page, "Needs you · 1").getByText(`${demo.project.name} #1`).waitFor();
  assert.equal(await page.title(), `(1) ${other.project.name} · Muster`);
});

test("a change reads only its own card, and counts follow tasks that are not loaded", async (t) => {
  const { world, repository, api } = await boardOf(t, chores(100));
  const page = await openBoard(world, repository);
  await card(page, "Chore 30.").waitFor();
  const answers = [];
  function record(response) {
    if (/\/(board|tasks)$/.test(new URL(response.url()).pathname)) answers.push(response.json());
  }
  page.on("response", record);

  await api("POST", "/tasks/99/actions", { action: "delete" });
  await page.getByRole("heading", { name: "To do 99" }).waitFor();
  await api("POST", "/tasks/1/actions", { action: "delete" });
  await card(page, "Chore 31.").waitFor();
  page.off("response", record);
  const read = (await Promise.all(answers)).flatMap(({ cards, tasks }) => cards ?? tasks);
  assert.deepEqual([...new Set(read.map(({ id }) => id))], [31]);

  await button(page, "2 deleted").click();
  await card(page, "Chore 99.").waitFor();
});

test("a card that nobody has touched follows the task that it waits for, and its own edits", async (t) => {
  const { world, repository, api } = await boardOf(t, ["First", { title: "Second", blockedBy: [1] }]);
  const page = await openBoard(world, repository);
  const waits = card(page, "Second").getByText("Waits for #1");
  await waits.waitFor();
  await api("POST", "/tasks/1/actions", { action: "delete", force: true });
  await waits.waitFor({ state: "detached" });
  await api("POST", "/tasks/1/actions", { action: "restore" });
  await waits.waitFor();
  await api("PATCH", "/tasks/2", { blockedBy: [], labels: ["free"] });
  await card(page, "Second").getByText("free").waitFor();
  assert.equal(await waits.count(), 0);
});

test("menus and pickers offer tasks that are not loaded, and a card far down is found again", async (t) => {
  const last = { title: "The last", labels: ["rare"] };
  const { world, repository } = await boardOf(t, [...chores(100), last]);
  const page = await openBoard(world, repository);
  await button(page, "Label").click();
  await page.getByRole("menuitem", { name: "rare" }).click();
  await shows(page, ["The last"]);
  await page.getByText("1 of 101 tasks").waitFor();
  await button(page, "Clear").click();

  await button(page, "New task").click();
  await page.getByRole("dialog").getByLabel("Waits for").selectOption("#101 The last");
  await press(page, "Escape");

  await button(page, /more$/).scrollIntoViewIfNeeded();
  await page.getByRole("link", { name: "Chore 45." }).click();
  await page.getByRole("heading", { level: 1, name: "Chore 45." }).waitFor();
  await page.goBack();
  await page.getByRole("link", { name: "Chore 45." }).and(page.locator(":focus")).waitFor();
});
