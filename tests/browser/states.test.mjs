import { test } from "node:test";
import { button, createFastWorld, openPage } from "./support.mjs";

const FAILURE = { error: { code: "internal", message: "the disk is away", hint: "Plug it in again." } };

/** Each page of a project that has one task: the route that it `reads`, and what it `says` with nothing to show. */
const PAGES = [
  { route: "", reads: "/board", says: "A first task" },
  { route: "/runs", reads: "/runs", says: "No workflow has run yet" },
  { route: "/runs/9", reads: "/runs/9", says: /no .*run/i },
  { route: "/team", reads: "/members", says: "Lead and two developers" },
  { route: "/team?member=nobody", reads: "/members", says: "nobody is not in this team" },
  { route: "/settings", reads: "/settings", says: "Add a check" },
  { route: "/tasks/1", reads: "/tasks/1", says: "No changes yet" },
  { route: "/tasks/2", reads: "/tasks/2/diff/summary", says: /no changes/i },
  { route: "/tasks/1/log", reads: "/tasks/1/log", says: /no agent/i },
  { route: "/tasks/1/timeline", reads: "/tasks/1/timeline", says: "created the task" },
  { route: "/tasks/9", reads: "/tasks/9", says: /no task/i },
];

test("no page is blank while it loads, fails or is empty, and a failure can be tried again", async (t) => {
  const world = createFastWorld(t);
  const repository = await world.project();
  await repository.muster("task", "add", "A first task");
  await repository.manualTask();
  const base = `/projects/${repository.project.id}`;
  const page = await openPage(world);

  for (const { route, reads, says } of PAGES) {
    await t.test(`${route || "/"} with no ${reads}`, async () => {
      let release;
      const held = new Promise((done) => {
        release = done;
      });
      await page.unrouteAll();
      await page.goto(`${page.url().split("#")[0]}#${base}${route}`);
      await page.route(
        ({ pathname }) => pathname === `/api${base}${reads}`,
        (request) => held.then(() => request.fulfill({ status: 500, json: FAILURE })),
      );
      await page.reload();
      await page.getByRole("status").filter({ hasText: "…" }).first().waitFor();
      release();
      await page.getByText(FAILURE.error.hint).first().waitFor();
      await page.unrouteAll();
      await button(page, "Try again").first().click();
      await page.getByText(says).first().waitFor();
    });
  }
});
