// A program that follows a release's manual keeps working.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createWorld } from "../support/world.mjs";
import { watchCalls } from "./support/calls.mjs";
import { readRecord, releaseFolder, releaseNames } from "./support/release.mjs";
import { departures, shapesOf } from "./support/shapes.mjs";
import { TOUR_NAMES, takeTour } from "./support/tours.mjs";

const requiredIn = (usage) => usage.match(/<.+?>/g)?.length ?? 0;

/** `listed` is a tool as `tools/list` gives it. */
function assertTakes(listed, parameters) {
  const { properties = {}, required = [] } = listed.inputSchema;
  for (const [written, values] of Object.entries(parameters)) {
    const name = written.replace("?", "");
    assert.ok(name in properties, `${listed.name} has lost ${name}`);
    for (const value of values) assert.ok(JSON.stringify(listed).includes(`"${value}"`), `${name}: ${value}`);
  }
  for (const name of required) assert.ok(name in parameters, `${listed.name} now requires ${name}`);
}

for (const name of releaseNames()) {
  const release = releaseFolder(name);

  for (const tour of TOUR_NAMES) {
    test(`all the ${tour} of ${name} work, and their results keep every field`, async (t) => {
      const [manual, shapes] = [readRecord(release, tour), readRecord(release, `${tour}.shapes`)];
      let judgeCalls;
      const before = async (world) => {
        if (tour === "commands") judgeCalls = await watchCalls(world);
      };
      const results = await takeTour(t, release, tour, { before });
      if (judgeCalls) {
        const { count, flaws } = judgeCalls();
        assert.ok(count > results.length, `the proxy saw only ${count} calls`);
        assert.deepEqual(flaws, [], "the commands keep to the OpenAPI document");
      }

      const untried = Object.keys(manual).filter((entry) => !results.some(([step]) => step === entry));
      assert.deepEqual(untried, []);

      const recorded = results.filter(([step]) => step in shapes.steps);
      const changes = recorded.flatMap(([step, result]) =>
        departures(shapes, shapes.steps[step], result, step),
      );
      assert.deepEqual([...new Set(changes)], []);

      if (tour !== "tools") return;
      const listed = results.flatMap(([step, result]) => (step === "tools/list" ? JSON.parse(result) : []));
      for (const [tool, parameters] of Object.entries(manual)) {
        assertTakes(
          listed.find((it) => it.name === tool),
          parameters,
        );
      }
    });
  }

  test(`every command of ${name} takes the same flags and values, and requires no more`, async (t) => {
    const world = createWorld(t);
    for (const [command, recorded] of Object.entries(readRecord(release, "commands"))) {
      const { stdout } = await world.run(...command.split(" "), "-h");
      assert.ok(requiredIn(stdout.match(/^Usage: .*/m)[0]) <= requiredIn(recorded.usage), command);
      const entries = stdout.split(/^ {2,6}(?=[-<[])/m);
      for (const [argument, values] of Object.entries(recorded.arguments)) {
        const entry = entries.find((it) => it.startsWith(argument));
        assert.ok(entry, `muster ${command} has lost ${argument}`);
        const offered = entry
          .match(/\[possible\s+values:([^\]]+)/)?.[1]
          .trim()
          .split(/,\s+/);
        for (const value of values) assert.ok(offered?.includes(value), `${command} ${argument}: ${value}`);
      }
    }
  });
}

test("a lost or retyped field is noticed, and a new one is not", () => {
  const shapes = shapesOf([["list", { tasks: [{ id: 1, owner: null }] }]]);
  const check = (task) => departures(shapes, shapes.steps.list, { tasks: [task] }, "list");
  assert.deepEqual(check({ id: 2, owner: "ann", more: true }), []);
  assert.deepEqual(check({ id: "2" }), ["list.tasks[].id is now string", "list.tasks[].owner is missing"]);
});
