import type { Usage, UsageRow } from "../../api/types";

const DAYS = 30;
const DAY_MS = 86_400_000;

/** The last 30 days as `YYYY-MM-DD`, and any other that a row names, since the engine's time zone may differ. */
export function daysToChart(rows: UsageRow[], now: Date) {
  const today = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate());
  const recent = Array.from({ length: DAYS }, (_, ago) =>
    new Date(today - ago * DAY_MS).toISOString().slice(0, 10),
  );
  return [...new Set([...recent, ...rows.flatMap(({ day }) => day ?? [])])].sort();
}

/** Adds usages up. The cost is null only if it is unknown for all of them. */
export function total(rows: Usage[]): Usage {
  const sum = (amounts: number[]) => amounts.reduce((a, b) => a + b, 0);
  const known = rows.flatMap(({ dollars }) => dollars ?? []);
  return {
    turns: sum(rows.map(({ turns }) => turns)),
    dollars: known.length > 0 ? sum(known) : null,
    unpricedTurns: sum(rows.map(({ unpricedTurns }) => unpricedTurns)),
    context: null,
  };
}

/** A workflow's usage is reported by step, as `WORKFLOW/STEP`. This joins the steps into one row for each day. */
export function withStepsJoined(rows: UsageRow[]): UsageRow[] {
  const joined = new Map<string, UsageRow>();
  for (const row of rows) {
    const member = row.member.replace(/\/.*/, "");
    const key = `${row.day} ${member}`;
    const before = joined.get(key);
    joined.set(key, { ...row, ...(before && total([before, row])), member });
  }
  return [...joined.values()];
}

const SHORT_DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

export const shortDay = (day: string) => SHORT_DAY.format(new Date(day));
