import assert from "node:assert/strict";
import { test } from "node:test";
import { addPuppet } from "../support/puppet.mjs";
import { until } from "../support/until.mjs";
import { createWorld } from "../support/world.mjs";

/** Clears the screen, sets the title, overwrites the line and reverses the text that follows. */
const STEERING = "\x1b[2J\x1b]0;title\x07\x9b1A\r\b\u202e";
const text = (name) => `${name}${STEERING}end`;

test("escape codes in what users, agents and repositories write never reach the terminal", async (t) => {
  const world = createWorld(t);
  const repo = await world.project(undefined, { name: text("project") });
  const turn = await (await addPuppet(t, world)).begin(repo, text("title"));
  turn.worktree.write({ [text("path")]: `${text("code")}\n` });
  turn.say(text("message"));
  const content = [{ type: "content", content: { type: "text", text: text("output") } }];
  turn.update({
    sessionUpdate: "tool_call",
    toolCallId: "1",
    title: text("tool"),
    status: "completed",
    content,
  });
  turn.askToUse(text("command"));
  await until("the request", async () => (await repo.muster("task", "show", 1)).attention === "permission");
  const [hunk] = await repo.hunks(1);
  await repo.muster("hunk", "reject", 1, hunk.id, "-m", text("reason"));
  await repo.muster("comment", 1, text("comment"), "--file", hunk.path, "--line", 1);

  for (const [args, names] of [
    [["project", "list"], ["project"]],
    [["task", "list"], ["title"]],
    [
      ["task", "show", 1],
      ["title", "comment", "path", "command"],
    ],
    [
      ["task", "log", 1],
      ["message", "tool", "output"],
    ],
    [
      ["task", "timeline", 1],
      ["reason", "comment"],
    ],
    [
      ["diff", 1],
      ["path", "code", "reason"],
    ],
    [["task", "add", "T", "--owner", text("refused")], ["refused"]],
    [["task", "show", text("usage")], ["usage"]],
  ]) {
    for (const flags of [[], ["--json"]]) {
      const { stdout, stderr } = await repo.run(...flags, ...args);
      const printed = stdout + stderr;
      assert.doesNotMatch(printed.replaceAll("\n", ""), /[\p{Cc}\u202e]/u, args.join(" "));
      if (!flags.length) for (const name of names) assert.match(printed, new RegExp(`${name}.*end`), printed);
    }
  }
  assert.equal((await repo.muster("task", "show", 1)).comments[0].text, text("comment"));
});
