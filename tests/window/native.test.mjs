// The window as a program on a desktop: one instance, its size, notifications, and what its page may do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { until } from "../support/until.mjs";
import { card, desktopBin, openWindow } from "../support/window.mjs";
import { createWorld } from "../support/world.mjs";
import { startDesktop } from "./desktop.mjs";

const TITLE = "Retry failed uploads";
const taskPage = `//h1[contains(., "${TITLE}")]`;

test("the window on a desktop", async (t) => {
  const world = createWorld(t);
  const desktop = await startDesktop(world);
  const repo = await world.project();
  await repo.muster("task", "add", TITLE);
  const board = `/projects/${repo.project.id}`;
  const window = await openWindow(world, { route: board, env: desktop.env });
  await window.shows(card(TITLE));
  const id = await desktop.window("Muster");

  const invoke = (command, input = {}) =>
    window.evaluate(
      `__TAURI_INTERNALS__.invoke("${command}", ${JSON.stringify(input)})
        .then(() => "done", (error) => error.message ?? error)`,
    );
  const leave = async () => {
    await window.evaluate(`location.hash = "${board}"`);
    await window.shows(card(TITLE));
    await desktop.run("xdotool", "windowminimize", "--sync", id);
  };

  await t.test("a second launch brings the first window to its route, and opens no other", async () => {
    await leave();
    assert.match((await repo.withEnv(desktop.env).run("open", 1)).stdout, /open in its window/);
    await window.shows(taskPage);
    assert.equal(await desktop.window("Muster"), id);

    assert.deepEqual(await once(desktop.spawn(desktopBin), "exit"), [0, null]);
    assert.deepEqual(await desktop.windows("Muster"), [id]);
    assert.equal(await window.evaluate("location.hash"), `#${board}/tasks/1`);
  });

  await t.test("a notification shows markup as text, and a click on it leads to the task", async () => {
    const notifications = await desktop.notifications();
    await leave();
    await invoke("notify", { title: "#1 重试", body: "<b>a</b> &amp; b", route: `${board}/tasks/1` });
    assert.deepEqual(await notifications.clickNext(), {
      app: "Muster",
      title: "#1 重试",
      body: "&lt;b&gt;a&lt;/b&gt; &amp;amp; b",
    });
    await window.shows(taskPage);
    assert.equal(await desktop.window("Muster"), id);
  });

  await t.test("the page runs no inline script, and reaches no other site", async (t) => {
    const asked = [];
    const site = createServer((request, response) => {
      asked.push(request.url);
      response.writeHead(200, { "access-control-allow-origin": "*", connection: "close" }).end();
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    t.after(() => void site.close());
    // The policy knows the engine by its address, so the same server under a name is foreign.
    const [near, foreign] = ["127.0.0.1", "localhost"].map((host) => `http://${host}:${site.address().port}`);

    await window.evaluate(`(() => {
      window.refused = [];
      addEventListener("securitypolicyviolation", (event) => refused.push(event.effectiveDirective));
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
      new Image().src = "${foreign}/image";
      return fetch("${foreign}/fetch").catch(() => fetch("${near}/allowed")).then(() => true);
    })()`);
    await until("three refusals", () => window.evaluate("refused.length >= 3"));
    assert.deepEqual(await window.evaluate("refused.sort()"), ["connect-src", "img-src", "script-src-elem"]);
    assert.equal(await window.evaluate("window.ran"), null);
    assert.deepEqual(asked, ["/allowed"]);
  });

  await t.test("the page can call no plugin that it has no capability for, and open no file", async () => {
    for (const command of ["dialog|save", "window|set_title", "window-state|filename", "event|emit"]) {
      assert.match(await invoke(`plugin:${command}`), /not allowed/, command);
    }
    assert.match(await invoke("open_link", { url: `file://${repo.path}/README.md` }), /only web links/);
  });

  await t.test("another data folder gets a window of its own", async (t) => {
    const other = createWorld(t);
    const program = other.spawn(desktopBin, [], { stdio: "ignore", env: { ...other.env, ...desktop.env } });
    await until("a second window", async () => (await desktop.windows("Muster")).length === 2);
    await until("its engine", async () => (await other.muster("status")).running);
    assert.equal(program.exitCode, null);
  });
});
