import assert from "node:assert/strict";
import { test } from "node:test";
import { gatedWorld, happenings } from "../support/gates.mjs";
import { addPuppet, settled } from "../support/puppet.mjs";
import { assertHas } from "../support/tasks.mjs";

const { world, newProject, configured } = gatedWorld();

async function spendAndEnd(repo, turn, ...totals) {
  for (const total of totals) turn.spend(total);
  turn.end();
  return settled(repo, turn.id);
}

test("a conversation's running total is counted once, and unknown is never zero", async (t) => {
  const repo = await newProject();
  const [priced, silent] = [await addPuppet(t, world, { resumes: true }), await addPuppet(t, world)];
  const { id } = await spendAndEnd(repo, await priced.begin(repo), 0.25, 0.5);
  await repo.muster("task", "follow-up", id, "More");
  const { usage } = await spendAndEnd(repo, await priced.nextTurn(), 0.75);
  assert.deepEqual(usage, { turns: 2, dollars: 0.75, unpricedTurns: 0, context: { used: 1000, size: 8000 } });

  const unknown = await spendAndEnd(repo, await silent.begin(repo), undefined);
  assertHas(unknown.usage, { turns: 1, dollars: null });
  assert.match(
    (await repo.run("task", "show", unknown.id)).stdout,
    /1 turn, cost unknown, context 1000 of 8000/,
  );
  const { today, members, days } = await repo.muster("usage");
  assertHas(today, { turns: 3, dollars: 0.75, unpricedTurns: 1 });
  for (const rows of [members, days]) {
    assert.deepEqual(Object.fromEntries(rows.map((row) => [row.member, row.dollars])), {
      [priced.name]: 0.75,
      [silent.name]: null,
    });
  }
});

test("a task's money warns at 80%, stops the agent at 100% with its work kept, and can be raised", async (t) => {
  const [repo, puppet] = [await configured("budget.task_dollars = 1"), await addPuppet(t, world)];
  const turn = await puppet.begin(repo);
  turn.worktree.write({ "b.txt": "b\n" });
  for (const total of [0.79, 0.8, 0.9, 1]) turn.spend(total);
  await turn.run.ended;
  const { run, counts } = await settled(repo, turn.id);
  assert.deepEqual([run.state, run.problem.code, counts.files], ["failed", "budget_spent", 1]);
  assert.deepEqual(
    (await happenings(repo, turn.id, "budgetWarning")).map(({ message }) => message),
    ["the task has used $0.80 of $1.00"],
  );

  assert.equal((await repo.refusal("task", "start", turn.id, "--wait")).code, "budget_spent");
  await repo.muster("config", "set", "budget.task_dollars", "2.5");
  await repo.muster("task", "start", turn.id);
  assert.equal((await puppet.nextTurn()).id, turn.id);
});

test("a day's money stops every agent of the project", async (t) => {
  const [repo, puppet] = [await configured("budget.day_dollars = 1"), await addPuppet(t, world)];
  const [first, second] = [await puppet.begin(repo), await puppet.begin(repo)];
  first.spend(0.5);
  second.spend(0.5);
  for (const { id } of [first, second])
    assert.equal((await settled(repo, id)).run.problem.code, "budget_spent");
  assert.equal((await repo.muster("usage")).warning, "today the project has used $1.00 of $1.00");
});

test("a budget of turns lets the last one finish, and begins no other", async (t) => {
  const [repo, puppet] = [
    await configured("[budget]\ntask_turns = 1\nday_turns = 2"),
    await addPuppet(t, world),
  ];
  const { id, status } = await (await puppet.begin(repo)).finish(repo);
  assert.equal(status, "completed");
  assert.match(
    (await repo.refusal("task", "follow-up", id, "More", "--wait")).message,
    /the task has used 1 of 1 turns/,
  );
  await puppet.begin(repo);
  const third = await repo.muster("task", "add", "Third", "--agent", puppet.name);
  assert.match(
    (await repo.refusal("task", "start", third.id, "--wait")).message,
    /today the project has used 2 of 2 turns/,
  );
});
