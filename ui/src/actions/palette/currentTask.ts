import { skipToken, useQuery } from "@tanstack/react-query";
import { useMatch } from "@tanstack/react-router";
import { useState } from "react";
import { createStore } from "zustand";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { Diff, Project } from "../../api/types";
import { drawnSelection } from "../../features/board/selection";
import { taskRoute } from "../../state/router";

/** The diff that a verdict from the palette would be on. */
export const diffOnScreen = createStore<{ diff: Diff | undefined }>(() => ({ diff: undefined }));

/** The task whose page is open, or whose card is selected. */
export function useCurrentTask(project: Project | undefined) {
  const opened = useMatch({ from: taskRoute.id, shouldThrow: false, select: (match) => match.params });
  const [card] = useState(() => drawnSelection()?.dataset.number);
  const selected = project && card ? { project: project.id, id: Number(card) } : undefined;
  const task = opened ?? selected;
  return useQuery({ queryKey: task ? keys.task(task) : [], queryFn: task ? () => api.task(task) : skipToken })
    .data;
}
