import { useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { MessageQuery, ProjectId } from "../api/types";

/** A shorter page than this is the first of the conversation. */
const FULL_PAGE = 200;

/** Oldest first. The query's next page is the one before those that are shown. */
export function useMessages(project: ProjectId) {
  const query = useInfiniteQuery({
    queryKey: keys.messages(project),
    queryFn: ({ pageParam }) => api.messages(project, pageParam),
    initialPageParam: {} as MessageQuery,
    getNextPageParam: (page) => (page.length < FULL_PAGE ? undefined : { before: page[0]?.id }),
  });
  const messages = useMemo(() => query.data?.pages.toReversed().flat() ?? [], [query.data]);
  return { query, messages };
}
