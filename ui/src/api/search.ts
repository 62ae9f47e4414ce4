import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api } from "./client";
import { keys } from "./keys";
import type { ProjectId, Task } from "./types";

/** The engine stops at this many. */
export const MOST_HITS = 200;

export const searchQuery = (project: ProjectId, text: string) =>
  queryOptions({
    queryKey: [...keys.tasks(project), "search", text.trim()],
    queryFn: () => (text.trim() ? api.search(project, text) : []),
    placeholderData: keepPreviousData,
    gcTime: 10_000,
  });

export const wordsOf = (text: string) => text.toLowerCase().split(/\s+/).filter(Boolean);

export function hasWords(text: string, words: string[]) {
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}

/** Reads both `12` and `#12`. */
export const numberIn = (text: string) => Number(/^#?(\d+)$/.exec(text.trim())?.[1]) || undefined;

/** What a search looks at, apart from comments. */
export const wordingOf = ({ title, description, labels }: Task) => [title, description, ...labels].join(" ");
