import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { createWorld } from "../support/world.mjs";

const onLinux = { skip: process.platform !== "linux" };

test(
  "a banner, unknown messages and a gigabyte of output cost neither the turn nor 50 MiB",
  onLinux,
  async (t) => {
    const world = createWorld(t);
    const repo = await world.project();
    const turn = await (await addPuppet(t, world)).begin(repo);
    turn.run.socket.write("Welcome to Wrapper 2.0\n");
    turn.run.send({ method: "_wrapper/news", params: {} });
    turn.update({ sessionUpdate: "from_the_future" });

    const text = { type: "text", text: "word ".repeat(20_000) };
    const update = { sessionUpdate: "agent_message_chunk", content: text };
    turn.worktree.write({
      chunk: JSON.stringify({ jsonrpc: "2.0", method: "session/update", params: { sessionId: "s", update } }),
    });
    const flood = `{ head -c 1000000000 /dev/zero; echo; yes "$(cat chunk)" | head -n 300; } | node -e "process.stdin.pipe(process.stdout)" >&3`;
    assert.equal((await turn.shell(flood)).status, 0);
    assert.equal((await turn.finish(repo)).status, "completed");

    const { pid } = await repo.muster("status");
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const kilobytes = (field) => Number(status.match(new RegExp(`${field}:\\s*(\\d+) kB`))[1]);
    // Mapped files are left out. They are mostly the program's own code, which grows with every feature.
    const peak = kilobytes("VmHWM") - kilobytes("RssFile");
    t.diagnostic(`the engine's peak: ${Math.round(peak / 1024)} MiB`);
    assert.ok(peak < 50 * 1024, `${peak} kB`);
    const { lines, size } = await world.api("GET", `/api/projects/1/tasks/${turn.id}/log?after=0`);
    const notices = lines.filter(({ entry }) => entry.kind === "notice").map(({ entry }) => entry.text);
    assert.match(notices.slice(0, 3).join("\n"), /Wrapper 2.0\n.*_wrapper\/news\n.*from_the_future/);
    assert.ok(size > 30_000_000, "the agent's own words are all kept");
  },
);
