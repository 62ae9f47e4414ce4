import type { Config } from "../../api/types";
import { type Form, toForm } from "./form";

const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** The edits that bring what `suggested` changes in `saved` into the form. The form's other edits stay. */
export function suggestedEdits(form: Form, saved: Config, suggested: Config): Partial<Form> {
  const [before, after] = [toForm(saved), toForm(suggested)];
  const changed = after.checks.filter((row) => !before.checks.some((other) => isSame(row, other)));
  const checks = form.checks.map((row) => {
    const command = changed.find(({ name }) => name === row.name)?.command;
    return command === undefined ? row : { ...row, command };
  });
  const wanted = { ...after, checks };
  const fields = (Object.keys(after) as (keyof Form)[]).filter(
    (field) => !isSame(after[field], before[field]) && !isSame(wanted[field], form[field]),
  );
  return Object.fromEntries(fields.map((field) => [field, wanted[field]]));
}
