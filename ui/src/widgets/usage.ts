import type { Budget, Context, Task, Usage } from "../api/types";
import { plural } from "../lib/format";

const WARNING_SHARE = 0.8;
const TOKENS = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/**
 * "$1.50". An amount under a cent gets more decimals, so that it never shows as $0.00.
 * `Intl` rounds half cents differently from the engine, whose amounts are shown beside these.
 */
export function money(dollars: number) {
  const isUnderACent = dollars > 0 && dollars < 0.01;
  return `$${isUnderACent ? Number(dollars.toPrecision(1)) : dollars.toFixed(2)}`;
}

/** The cost in words. Turns with no reported cost make it "unknown" or "at least", never free. */
export function cost({ dollars, unpricedTurns }: Usage) {
  if (dollars === null || (dollars === 0 && unpricedTurns > 0)) return "cost unknown";
  return unpricedTurns > 0 ? `at least ${money(dollars)}` : money(dollars);
}

export const costAndTurns = (usage: Usage) => `${cost(usage)}, ${plural(usage.turns, "turn")}`;

export const contextUse = ({ used, size }: Context) =>
  `${TOKENS.format(used)} of ${TOKENS.format(size)} tokens`;

/** "$4.00 of $5.00", once a task has used 80% of one of its budgets. */
export function taskBudgetWarning(
  { usage, raisedBudget }: Pick<Task, "usage" | "raisedBudget">,
  budget: Budget,
) {
  const dollars = budget.task_dollars && Math.max(budget.task_dollars, raisedBudget.dollars ?? 0);
  const turns = budget.task_turns && Math.max(budget.task_turns, raisedBudget.turns ?? 0);
  // The tiny addition allows for rounding in sums of floating-point cents.
  const nears = (spent: number, limit: number) => spent + 1e-9 >= limit * WARNING_SHARE;
  if (dollars && nears(usage.dollars ?? 0, dollars)) return `${cost(usage)} of ${money(dollars)}`;
  if (turns && nears(usage.turns, turns)) return `${usage.turns} of ${plural(turns, "turn")}`;
}
