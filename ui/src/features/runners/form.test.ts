import { expect, test } from "vitest";
import type { Runner, RunnerTarget } from "../../api/types";
import { BLANK, fieldsOf, runnerOf } from "./form";

test.each<RunnerTarget>([
  { kind: "ssh", host: "me@big", asSandbox: true },
  { kind: "container", image: "/my code/devcontainer.json" },
  {
    kind: "kubernetes",
    namespace: "agents",
    image: "dev",
    context: "work",
    cpu: null,
    memory: "4Gi",
    secrets: ["keys", "registry"],
  },
])("saving a runner of the kind $kind with no edit changes nothing", (target) => {
  const runner: Runner = { name: "big", target, slots: 8, env: ["ONE", "TWO"], files: [".env"] };
  expect(runnerOf(fieldsOf(runner))).toEqual(runner);
});

test("what was typed for another kind is left out", () => {
  const runner = runnerOf({ ...BLANK, name: " big ", kind: "container", host: "me@big", image: " dev " });
  expect(runner).toEqual({
    name: "big",
    target: { kind: "container", image: "dev" },
    slots: null,
    env: [],
    files: [],
  });
});
