import { expect, test } from "vitest";
import { cost } from "../../widgets/usage";
import { daysToChart, total, withStepsJoined } from "./days";

const row = (day: string, dollars: number | null) => ({
  day,
  member: "ana",
  turns: 1,
  dollars,
  unpricedTurns: dollars === null ? 1 : 0,
  context: null,
});

test("a sum never passes unknown costs off as nothing", () => {
  expect(cost(total([row("2026-03-01", null), row("2026-03-02", null)]))).toBe("cost unknown");
  expect(cost(total([row("2026-03-01", null), row("2026-03-02", 2)]))).toBe("at least $2.00");
});

test("a day that has begun only where the engine runs is still charted", () => {
  const days = daysToChart([row("2026-04-01", 1)], new Date(2026, 2, 31, 23));
  expect([days.length, days[0], days.at(-1)]).toEqual([31, "2026-03-02", "2026-04-01"]);
});

test("a workflow's steps are charted as one member", () => {
  const by = (member: string, day: string) => ({ ...row(day, 1), member });
  const rows = [by("fresh-eyes/a", "1"), by("dev", "1"), by("fresh-eyes/b", "1"), by("fresh-eyes/a", "2")];
  expect(withStepsJoined(rows).map(({ member, day, dollars }) => [member, day, dollars])).toEqual([
    ["fresh-eyes", "1", 2],
    ["dev", "1", 1],
    ["fresh-eyes", "2", 1],
  ]);
});
