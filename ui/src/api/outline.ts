// Tasks in brief, for whatever names a task or offers a choice of them.

import { queryOptions, skipToken, useQuery } from "@tanstack/react-query";
import { api, type TaskRef } from "./client";
import { keys } from "./keys";
import type { ProjectId } from "./types";

/** Every task, deleted ones too. It grows with the project, so read it only while a choice is on screen. */
export const outlineQuery = (project: ProjectId | undefined) =>
  queryOptions({
    queryKey: keys.outline(project ?? 0),
    queryFn: project ? () => api.outline(project, {}) : skipToken,
  });

export const useOutline = (project: ProjectId | undefined) => useQuery(outlineQuery(project));

/** `null` if there is no such task. With no `task`, it reads nothing. */
export const useBrief = (task: TaskRef | undefined) =>
  useQuery({
    queryKey: task ? keys.brief(task) : [],
    queryFn: task ? async () => (await api.outline(task.project, { id: [task.id] }))[0] ?? null : skipToken,
  }).data;

/** The newest tasks that have an agent and no owner, newest first. */
export const useRecentAgentTasks = (project: ProjectId) =>
  useQuery({
    queryKey: [...keys.outline(project), "recentAgents"],
    queryFn: () => api.outline(project, { recentAgents: true }),
  }).data;
