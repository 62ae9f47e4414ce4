import type { Budget, Context, Usage } from "../api/types";
import { plural } from "../components/wording";

const WARNING_SHARE = 0.8;
const TOKENS = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** What is more than nothing never shows as $0.00. */
export const money = (dollars: number) =>
  `$${dollars > 0 && dollars < 0.01 ? Number(dollars.toPrecision(1)) : dollars.toFixed(2)}`;

/** An agent that reports no cost has not worked for free. */
export function cost({ dollars, unpricedTurns }: Usage) {
  if (dollars === null || (dollars === 0 && unpricedTurns > 0)) return "cost unknown";
  return unpricedTurns > 0 ? `at least ${money(dollars)}` : money(dollars);
}

export const costAndTurns = (usage: Usage) => `${cost(usage)}, ${plural(usage.turns, "turn")}`;

export const contextUse = ({ used, size }: Context) =>
  `${TOKENS.format(used)} of ${TOKENS.format(size)} tokens`;

/** Set from 80% of a budget for one task. */
export function taskBudgetWarning(usage: Usage, { task_dollars, task_turns }: Budget) {
  // Sums of cents are not exact.
  const nears = (spent: number, limit: number) => spent + 1e-9 >= limit * WARNING_SHARE;
  if (task_dollars && nears(usage.dollars ?? 0, task_dollars))
    return `${cost(usage)} of ${money(task_dollars)}`;
  if (task_turns && nears(usage.turns, task_turns)) return `${usage.turns} of ${plural(task_turns, "turn")}`;
}
