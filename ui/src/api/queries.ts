import { queryOptions, skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { queryClient, refresh } from "./cache";
import { api, type TaskRef } from "./client";
import { diffQuery } from "./diffs";
import { keys } from "./keys";
import type { DiffQuery, ProjectId, TaskCommand } from "./types";

export const useProjects = () => useQuery({ queryKey: keys.projects, queryFn: api.projects });

export const useAttention = () => useQuery({ queryKey: keys.attention, queryFn: api.attention });

// Agents are installed, and branches made, outside Muster, so no event tells of them.
export const useAgents = () => useQuery({ queryKey: keys.agents, queryFn: api.agents, staleTime: 10_000 });

export const useBranches = (project: ProjectId) =>
  useQuery({ queryKey: keys.branches(project), queryFn: () => api.branches(project), staleTime: 0 });

/** Asking starts the agent, so it waits until `wanted`. The efforts are those of `model`, if there is one. */
export const useOffer = (agent: string, model: string, wanted: boolean) =>
  useQuery({
    queryKey: keys.offer(agent, model),
    queryFn: () => api.offer(agent, model || undefined),
    enabled: wanted,
  });

/** Slow: it starts each installed agent. It looks at the machine afresh, so what was known of that is read again. */
export const useDoctor = () =>
  useQuery({
    queryKey: keys.doctor,
    queryFn: () => api.doctor().finally(() => Promise.all([refresh(keys.agents), refresh(keys.sandbox)])),
  });

export const useSandbox = () => useQuery({ queryKey: keys.sandbox, queryFn: api.sandbox });

export const useUsage = (project: ProjectId) =>
  useQuery({ queryKey: keys.usage(project), queryFn: () => api.usage(project) });

export const useMembers = (project: ProjectId) =>
  useQuery({ queryKey: keys.members(project), queryFn: () => api.members(project) });

export const useGoals = (project: ProjectId) =>
  useQuery({ queryKey: keys.goals(project), queryFn: () => api.goals(project) });

/** muster.toml is not watched, so it is read again by each view that opens, and when the window gets the focus. */
export const useSettings = (project: ProjectId) =>
  useQuery({ queryKey: keys.settings(project), queryFn: () => api.settings(project), staleTime: 0 });

/** muster.toml as it was last read, for what is on screen many times over, as cards are. */
export const useKnownSettings = (project: ProjectId) =>
  useQuery({ queryKey: keys.settings(project), queryFn: () => api.settings(project) }).data;

export const useRemote = (project: ProjectId) =>
  useQuery({ queryKey: keys.remote(project), queryFn: () => api.remote(project) });

export const useJobs = (task: TaskRef) =>
  useQuery({ queryKey: keys.jobs(task), queryFn: () => api.jobs(task) });

/** With no project, it reads nothing. */
export const boardQuery = (project: ProjectId | undefined) =>
  queryOptions({
    queryKey: keys.board(project ?? 0),
    queryFn: project ? () => api.tasks(project) : skipToken,
  });

export const useTasks = (project: ProjectId) => useQuery(boardQuery(project));

export const useDeletedTasks = (project: ProjectId) =>
  useQuery({ queryKey: [...keys.tasks(project), "deleted"], queryFn: () => api.deletedTasks(project) });

export const useTask = (task: TaskRef) =>
  useQuery({ queryKey: keys.task(task), queryFn: () => api.task(task) });

export const useDiff = (task: TaskRef, query: DiffQuery = {}) => useQuery(diffQuery(task, query));

export const useRevisions = (task: TaskRef) =>
  useQuery({ queryKey: keys.revisions(task), queryFn: () => api.revisions(task) });

export const useTimeline = (task: TaskRef) =>
  useQuery({ queryKey: keys.timeline(task), queryFn: () => api.timeline(task) });

/** Resolves once the task on screen shows the command's effect, so its control can't be used twice. */
export async function runCommand(task: TaskRef, command: TaskCommand) {
  const result = await api.act(task, command);
  await queryClient.invalidateQueries({ queryKey: keys.tasks(task.project) });
  return result;
}

/** A refusal becomes a toast. */
export const useCommand = (task: TaskRef) =>
  useMutation({ mutationFn: (command: TaskCommand) => runCommand(task, command) });
