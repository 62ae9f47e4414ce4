import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { fold } from "../lib/fold";
import { api } from "./client";
import { keys } from "./keys";
import type { ProjectId } from "./types";

export const searchQuery = (project: ProjectId, text: string) =>
  queryOptions({
    queryKey: [...keys.tasks(project), "search", text.trim()],
    queryFn: () => (text.trim() ? api.search(project, text) : []),
    placeholderData: keepPreviousData,
    gcTime: 10_000,
  });

export const wordsOf = (text: string) => fold(text).split(/\s+/).filter(Boolean);

export function hasWords(text: string, words: string[]) {
  const folded = fold(text);
  return words.every((word) => folded.includes(word));
}

/** Reads both `12` and `#12`. */
export const numberIn = (text: string) => Number(/^#?(\d+)$/.exec(text.trim())?.[1]) || undefined;
