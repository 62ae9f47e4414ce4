import { useQuery } from "@tanstack/react-query";
import { useDeferredValue, useMemo, useState } from "react";
import { PERSON } from "../../api/client";
import { hasWords, MOST_HITS, numberIn, searchableTextOf, searchQuery, wordsOf } from "../../api/search";
import type { ProjectId, Task, TaskNumber } from "../../api/types";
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

export type Matches = {
  tasks: Task[];
  /** For each task that matches only by a comment or a rejection's reason, an excerpt of that. */
  excerpts: Map<TaskNumber, string>;
};

/** Matches the tasks' own text here, without a request, and asks the engine to search their comments. */
export function useMatches(project: ProjectId, all: Task[], typed: Filter) {
  const filter = useDeferredValue(typed);
  const search = useQuery(searchQuery(project, filter.q));
  const hits = search.data;

  const matches = useMemo((): Matches => {
    const [words, number] = [wordsOf(filter.q), numberIn(filter.q)];
    const comments = new Map(
      hits?.filter((hit) => hit.comment !== null || hit.isReason).map((hit) => [hit.task, hit.excerpt]),
    );
    const excerpts = new Map<TaskNumber, string>();
    const tasks = all.filter((task) => {
      if (!passes(task, filter)) return false;
      if (words.length === 0 || task.id === number || hasWords(searchableTextOf(task), words)) return true;
      const excerpt = comments.get(task.id);
      if (excerpt !== undefined) excerpts.set(task.id, excerpt);
      return excerpt !== undefined;
    });
    return { tasks, excerpts };
  }, [all, filter, hits]);

  let caveat = "";
  if (search.error) caveat = "Comments could not be searched";
  else if ((hits?.length ?? 0) >= MOST_HITS) caveat = "Add a word to search all comments";
  return { matches, searching: search.isPending || search.isPlaceholderData, caveat };
}

function passes(task: Task, { owner, label, needs }: Filter) {
  return (
    (!owner || ownerOf(task) === owner) &&
    (!label || task.labels.some((own) => own.toLowerCase() === label.toLowerCase())) &&
    (!needs || task.attention !== null || task.needsClarification === PERSON)
  );
}
