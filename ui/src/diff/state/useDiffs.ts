// The task's diffs as the reader should see them: with their decisions in, before the engine has answered.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { diffQuery, refreshDiffs } from "../../api/diffs";
import { keys } from "../../api/keys";
import type { Decide, Diff, DiffQuery, Task } from "../../api/types";
import { filesDecidedBy, withDecision } from "../model/decisions";

export type Diffs = ReturnType<typeof useDiffs>;

/** Verdicts are sent in this scope too, so nothing overtakes the decision made just before it. */
export const inOrder = (task: Task) => ({ id: `task-${task.uuid}` });

export const SINCE_REVIEW: DiffQuery = { sinceReview: true };

/** `scope` is the diff that the reader has chosen. */
export function useDiffs(task: Task, scope: DiffQuery) {
  const [unanswered, setUnanswered] = useState<Decide[]>([]);
  const whole = useDecidedDiff(task, {}, unanswered, true);
  const reviewed = (whole.data?.lastReview ?? null) !== null;
  const since = useDecidedDiff(task, SINCE_REVIEW, unanswered, reviewed || scope.sinceReview === true);
  const isBetween = scope.from !== undefined || scope.to !== undefined;
  const between = useDecidedDiff(task, isBetween ? scope : null, unanswered, isBetween);

  const { mutateAsync } = useMutation({
    scope: inOrder(task),
    async mutationFn(decision: Decide) {
      await api.decide(task, decision);
      // A reading that is under way may be from before the decision.
      const queryKey = keys.diff(task);
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueriesData<Diff>({ queryKey }, (diff) => diff && withDecision(diff, decision));
    },
    onSettled(_result, error, decision) {
      setUnanswered((all) => all.filter((other) => other !== decision));
      void refreshDiffs(
        keys.diff(task),
        error ? undefined : whole.data && filesDecidedBy(decision, whole.data),
      );
    },
  });

  return {
    whole,
    since: reviewed ? since.data : undefined,
    chosen: isBetween ? between : scope.sinceReview ? since : whole,
    /** Shows at once, and is taken back if the engine refuses. The refusal becomes a toast. */
    async decide(decisions: Decide[]) {
      setUnanswered((all) => [...all, ...decisions]);
      await Promise.all(decisions.map((decision) => mutateAsync(decision)));
    },
  };
}

function useDecidedDiff(task: Task, query: DiffQuery | null, unanswered: Decide[], enabled: boolean) {
  const { data, error, refetch } = useQuery({ ...diffQuery(task, query), enabled });
  return {
    data: useMemo(() => data && unanswered.reduce(withDecision, data), [data, unanswered]),
    error,
    refetch,
  };
}
