import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { BudgetScope, BudgetUnit, Problem, ProjectId, TaskNumber } from "../../api/types";
import { afterRefresh } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Field, Input } from "../../kit/Field";
import { ProblemNote, sentence } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { closeDialog, openDialog, useCloseIfOpen } from "../../state/dialogs";

/** With no `task`, only today's budget counts, as for a member's desk. */
type Props = { project: ProjectId; task?: TaskNumber };

export const RAISE_BUDGET = "Raise the budget…";

export const isOverBudget = (problem: Problem | null) => problem?.code === "budget_spent";

export const openRaiseBudget = (props: Props) => openDialog(<RaiseBudgetDialog {...props} />);

export const RaiseBudgetButton = (props: Props) => (
  <Button size="small" onClick={() => openRaiseBudget(props)}>
    {RAISE_BUDGET}
  </Button>
);

const SCOPES: Record<BudgetScope, string> = { run: "this run", task: "this task", day: "today" };
const UNITS: BudgetUnit[] = ["dollars", "turns"];

function RaiseBudgetDialog({ project, task }: Props) {
  const spent = useQuery({
    queryKey: keys.spentBudgets(project, task),
    queryFn: () => api.spentBudgets(project, task),
    gcTime: 0,
  });
  const budgets = spent.data ?? [];
  const [typed, setTyped] = useState<Partial<Record<BudgetUnit, string>>>({});

  /** What its field shows. Undefined if no budget in this unit is spent. */
  function amountIn(unit: BudgetUnit) {
    const usual = budgets.filter((budget) => budget.unit === unit).map(({ usualRaise }) => usualRaise);
    return usual.length > 0 ? (typed[unit] ?? String(Math.min(...usual))) : undefined;
  }

  const closeIfOpen = useCloseIfOpen();
  const raising = useMutation({
    mutationFn() {
      const [dollars, turns] = UNITS.map((unit) => Number(amountIn(unit)) || undefined);
      return afterRefresh(project, api.raiseBudgets(project, { task, dollars, turns }));
    },
    onSuccess: closeIfOpen,
    meta: { showsError: true },
  });
  // The budgets are read again as soon as they are raised, which must not flash "no budget is spent".
  const isFree = spent.isSuccess && budgets.length === 0 && !raising.isPending;
  const scopes = new Intl.ListFormat("en").format(new Set(budgets.map(({ scope }) => SCOPES[scope])));

  return (
    <Dialog
      title={task === undefined ? "Raise today's budget" : `Raise the budget of #${task}`}
      onClose={closeDialog}
      onSubmit={() => raising.mutate()}
      isLoading={spent.isPending}
      footer={
        <SubmitButtons busy={raising.isPending} disabled={!spent.isSuccess}>
          {isFree ? "Go on" : "Raise and go on"}
        </SubmitButtons>
      }
    >
      {isFree && <p>No budget is spent any more, so the work can go on as it is.</p>}
      {budgets.map(({ reading }) => (
        <p key={reading}>{sentence(reading)}.</p>
      ))}
      {UNITS.filter((unit) => amountIn(unit) !== undefined).map((unit, index) => (
        <Field key={unit} label={`More ${unit}`}>
          {(id) => (
            <Input
              id={id}
              type="number"
              required
              autoFocus={index === 0}
              min={unit === "dollars" ? 0.01 : 1}
              step={unit === "dollars" ? 0.01 : 1}
              value={amountIn(unit)}
              onChange={(event) => setTyped({ ...typed, [unit]: event.target.value })}
            />
          )}
        </Field>
      ))}
      {budgets.length > 0 && <Dim>This is for {scopes} alone. muster.toml stays as it is.</Dim>}
      <ProblemNote error={spent.error ?? raising.error} />
    </Dialog>
  );
}
