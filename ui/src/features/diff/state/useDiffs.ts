// The task's diffs, with the reader's decisions applied before the engine has answered.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { queryClient } from "../../../api/cache";
import type { DiffQuery } from "../../../api/client";
import { api } from "../../../api/client";
import { diffQuery, refreshDiffs } from "../../../api/diffs";
import { keys } from "../../../api/keys";
import type { PagedDiff } from "../../../api/pagedDiff";
import { inOrder } from "../../../api/queries";
import type { Decide, Task } from "../../../api/types";
import { filesDecidedBy, withDecision } from "../model/decisions";

export type Diffs = ReturnType<typeof useDiffs>;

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
      // A request that is under way may return the diff from before the decision.
      const queryKey = keys.diff(task);
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueriesData<PagedDiff>({ queryKey }, (diff) => diff && withDecision(diff, decision));
    },
    onSettled(_result, error, decision) {
      setUnanswered((all) => all.filter((other) => other !== decision));
      // After a refusal it is not known what is out of date, so the whole diff is read.
      const paths = !error && whole.data ? filesDecidedBy(decision, whole.data) : undefined;
      void refreshDiffs(keys.diff(task), paths);
    },
  });

  let chosen = whole;
  if (isBetween) chosen = between;
  else if (scope.sinceReview) chosen = since;

  return {
    whole,
    since: reviewed ? since.data : undefined,
    chosen,
    /** Shows the decisions at once. If the engine refuses, they are undone and a toast says why. */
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
