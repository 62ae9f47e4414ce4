import { expect, test } from "vitest";
import type { LogEntry, Progress } from "../../api/types";
import { transcript } from "./transcript";

const message = (text: string): LogEntry => ({ kind: "message", text });
const plan = (status: Progress): LogEntry => ({ kind: "plan", steps: [{ text: "Read", status }] });
const tool = (status: Progress): LogEntry => ({
  kind: "tool",
  call: { id: "call", title: "Run tests", kind: "execute", status, input: null, output: null },
});

function read(...turns: LogEntry[][]) {
  const lines = turns.flatMap((entries, turn) =>
    entries.map((entry, at) => ({ at, turn, entry, key: `${turn}.${at}` })),
  );
  return transcript(lines).map((line) => line.entry);
}

test("pieces of a message join, until something else comes between", () => {
  const entries = read([message("`a"), message("b`"), tool("completed"), message("Done")]);
  expect(entries).toEqual([message("`ab`"), tool("completed"), message("Done")]);
});

test("a tool call and a plan keep their first place and show their last state", () => {
  const entries = read([plan("pending"), tool("pending"), message("Hm"), tool("failed"), plan("completed")]);
  expect(entries).toEqual([plan("completed"), tool("failed"), message("Hm")]);
});

test("a later turn that reuses a call's id doesn't rewrite the earlier one", () => {
  expect(read([tool("failed")], [tool("completed")])).toEqual([tool("failed"), tool("completed")]);
});
