import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../api/client";
import { keys } from "../api/keys";
import { boardQuery } from "../api/queries";
import type { Diff, Project } from "../api/types";
import { useRoute } from "../app/route";
import { createStore } from "../app/store";
import { drawnSelection } from "../board/selection";

/** The diff that a verdict from the palette would be on. */
export const diffOnScreen = createStore<Diff | undefined>(undefined);

/** The task whose page is open, or whose card is selected. */
export function useCurrentTask(project: Project | undefined) {
  const route = useRoute();
  const [card] = useState(() => drawnSelection()?.dataset.card);
  const selected = useQuery(boardQuery(project?.id)).data?.find(({ uuid }) => uuid === card);
  const task = route.page === "task" ? route : selected;
  return useQuery({ queryKey: task ? keys.task(task) : [], queryFn: task ? () => api.task(task) : skipToken })
    .data;
}
