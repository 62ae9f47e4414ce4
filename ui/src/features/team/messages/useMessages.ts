import { useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { MessageQuery } from "../../../api/client";
import { api } from "../../../api/client";
import { keys } from "../../../api/keys";
import type { ProjectId } from "../../../api/types";

/** A page with fewer messages than this is the oldest. */
const FULL_PAGE = 200;

/** The conversation, oldest first. The query's "next" page holds earlier messages. */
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
