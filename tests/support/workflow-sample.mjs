// A small project, a change to it with a planted bug, and what agents say about that.

export const CHECKS = `checks.test = 'for file in tests/*.sh; do sh $file || exit 1; done; echo All passed'\n`;

/** The sum is on line 3. */
export const adder = (sum) => `# Adds two numbers.\nset -eu\necho $((${sum}))\n`;

export const PROJECT = {
  "README.md": "# Sums\n",
  "double.sh": "echo $(($1 * 2))\n",
  "tests/double.sh": '[ "$(sh double.sh 2)" = 4 ] || { echo Doubling is broken; exit 1; }\n',
};
export const BUG = { "add.sh": adder("$1 - $2") };
export const FIX = { "add.sh": adder("$1 + $2") };

export const REPRO = {
  file: "tests/add.sh",
  test: '[ "$(sh add.sh 2 3)" = 5 ] || { echo "2 and 3 gave $(sh add.sh 2 3)"; exit 1; }\n',
  command: "sh tests/add.sh",
};

export const SPEC = "Add two numbers, in the manner of `double.sh`.";
export const INTERFACE = "```\nadd(left: integer, right: integer) -> integer\n```";

export const finding = (more) => ({
  severity: "high",
  category: "correctness",
  file: "add.sh",
  line: 3,
  issue: "It subtracts where it should add",
  why: "Every sum is wrong.",
  fix: "Use a plus.",
  confidence: 0.9,
  impact: "low",
  ...more,
});

/** A review's report. Each argument is how one finding differs from the planted bug's. */
export const finds = (...findings) => ({ findings: findings.map(finding) });

const RESULTS = { fix: "fixed", verify: "pass" };

/** What an agent with nothing to object to reports at this step. */
export function contentReport(step, prompt) {
  const summary = "I have looked.";
  if (step === "research") return { summary, document: SPEC };
  if (step === "design") return { summary, document: INTERFACE };
  if (step === "implement") return { summary };
  if (step in RESULTS) {
    const ids = [...prompt.matchAll(/^ *"findingId": (\d+)/gm)].map(([, id]) => Number(id));
    return { summary, outcomes: ids.map((findingId) => ({ findingId, result: RESULTS[step] })) };
  }
  const perspectives = Array.from({ length: 12 }, (_, index) => ({ number: index + 1, note: "Nothing." }));
  return { summary, findings: [], ...(step === "check" && { perspectives }) };
}
