import { useMemo, useState } from "react";
import { type BoardQuery, PERSON } from "../../api/client";
import type { ProjectId, Task, TaskBrief } from "../../api/types";
import { href, navigate } from "../../state/route";
import type { BoardSearch } from "../../state/router";
import { boardRoute } from "../../state/router";
import { assigneeNameOf } from "../../widgets/task/status";

/** The board's filter. An empty field matches every task. */
export type Filter = { q: string; owner: string; label: string; needs: string };

export const NO_FILTER: Filter = { q: "", owner: "", label: "", needs: "" };

export const isSet = (filter: Filter) => Object.values(filter).some((value) => value.trim());

/** The name whose avatar is on the task's card. */
export const ownerOf = (task: Task) => assigneeNameOf(task) ?? (task.status === "pending" ? null : PERSON);

export const ownerOfBrief = (task: TaskBrief) =>
  task.owner ?? task.agent ?? (task.hasStarted ? PERSON : null);

const filterOf = ({ q = "", owner = "", label = "", needs = "" }: BoardSearch): Filter => ({
  q,
  owner,
  label,
  needs,
});

/** The filter is kept in the address. Changing it adds no step to the history. */
export function useFilter(project: ProjectId): [Filter, (fields: Partial<Filter>) => void] {
  const search = boardRoute.useSearch();
  // The router answers after the key press is over, which would move the caret to the end of the search field.
  // So a change shows from here until the address has it.
  const [pending, setPending] = useState<{ over: BoardSearch; filter: Filter }>();
  const inAddress = useMemo(() => filterOf(search), [search]);
  if (pending && pending.over !== search) setPending(undefined);
  const filter = pending?.filter ?? inAddress;

  function change(fields: Partial<Filter>) {
    const next = { ...filter, ...fields };
    setPending({ over: search, filter: next });
    navigate(href.board(project, next), { replace: true });
  }

  return [filter, change];
}

export const queryOf = ({ q, owner, label, needs }: Filter): BoardQuery => ({
  q: q.trim() || undefined,
  owner: owner || undefined,
  label: label || undefined,
  needs: needs ? true : undefined,
});
