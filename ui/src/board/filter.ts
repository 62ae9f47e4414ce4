import { useQuery } from "@tanstack/react-query";
import { useDeferredValue, useEffect, useMemo, useState } from "react";
import { PERSON } from "../api/client";
import { hasWords, MOST_HITS, numberIn, searchQuery, wordingOf, wordsOf } from "../api/search";
import type { ProjectId, Task, TaskNumber } from "../api/types";
import { href } from "../app/route";
import { doerOf } from "../task/standing";

/** As it is in the address. An empty field lets every task through. */
export type Filter = { q: string; owner: string; label: string; needs: string };

export const NO_FILTER: Filter = { q: "", owner: "", label: "", needs: "" };

export const isSet = (filter: Filter) => Object.values(filter).some((value) => value.trim());

/** Whose face is on its card. */
export const ownerOf = (task: Task) => doerOf(task) ?? (task.status === "pending" ? null : PERSON);

function filterInAddress(): Filter {
  const asked = new URLSearchParams(location.hash.split("?")[1]);
  const read = (name: keyof Filter) => asked.get(name) ?? "";
  return { q: read("q"), owner: read("owner"), label: read("label"), needs: read("needs") };
}

/** Kept in the address, where a change adds no step to the history. */
export function useFilter(project: ProjectId): [Filter, (fields: Partial<Filter>) => void] {
  const [filter, setFilter] = useState(filterInAddress);
  useEffect(() => {
    const follow = () => setFilter(filterInAddress());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  function change(fields: Partial<Filter>) {
    const next = { ...filter, ...fields };
    const query = String(new URLSearchParams(Object.entries(next).filter(([, value]) => value)));
    setFilter(next);
    history.replaceState(null, "", href.board(project) + (query && `?${query}`));
  }
  return [filter, change];
}

export type Matches = {
  tasks: Task[];
  /** For the tasks that match only by a comment. */
  excerpts: Map<TaskNumber, string>;
};

/** Tasks are matched here, at once. Their comments are matched by the engine. */
export function useMatches(project: ProjectId, all: Task[], typed: Filter) {
  const filter = useDeferredValue(typed);
  const search = useQuery(searchQuery(project, filter.q));
  const hits = search.data;

  const matches = useMemo((): Matches => {
    const [words, number] = [wordsOf(filter.q), numberIn(filter.q)];
    const comments = new Map(
      hits?.filter((hit) => hit.comment !== null).map((hit) => [hit.task, hit.excerpt]),
    );
    const excerpts = new Map<TaskNumber, string>();
    const tasks = all.filter((task) => {
      if (!passes(task, filter)) return false;
      if (words.length === 0 || task.id === number || hasWords(wordingOf(task), words)) return true;
      const excerpt = comments.get(task.id);
      if (excerpt !== undefined) excerpts.set(task.id, excerpt);
      return excerpt !== undefined;
    });
    return { tasks, excerpts };
  }, [all, filter, hits]);

  const cutShort = (hits?.length ?? 0) >= MOST_HITS;
  return {
    matches,
    searching: search.isPending || search.isPlaceholderData,
    caveat: search.error
      ? "Comments could not be searched"
      : cutShort
        ? "Add a word to search all comments"
        : "",
  };
}

function passes(task: Task, { owner, label, needs }: Filter) {
  return (
    (!owner || ownerOf(task) === owner) &&
    (!label || task.labels.some((own) => own.toLowerCase() === label.toLowerCase())) &&
    (!needs || task.attention !== null || task.needsClarification === PERSON)
  );
}
