import { expect, test } from "vitest";
import { cost } from "./usage";

test.each([
  [null, 1, "cost unknown"],
  [0, 1, "cost unknown"],
  [1.5, 1, "at least $1.50"],
  [0.0012, 0, "$0.001"],
])(
  "a cost of %s with %s unpriced turns never passes for less than it is",
  (dollars, unpricedTurns, shown) => {
    expect(cost({ turns: 2, dollars, unpricedTurns, context: null })).toBe(shown);
  },
);
