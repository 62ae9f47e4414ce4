import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api, type RunRef, type TaskRef } from "../api/client";
import { keys } from "../api/keys";
import type { PlacedFinding, ProjectId, RunCommand, Task } from "../api/types";

const NONE: PlacedFinding[] = [];

export const useWorkflows = (project: ProjectId) =>
  useQuery({ queryKey: keys.workflows(project), queryFn: () => api.workflows(project) });

/** Each with its `requirement`, for the task's files as they are now. */
export const useTaskWorkflows = (task: TaskRef) =>
  useQuery({ queryKey: keys.taskWorkflows(task), queryFn: () => api.taskWorkflows(task) });

export const useRuns = (project: ProjectId) =>
  useQuery({ queryKey: [...keys.runs(project), "ledger"], queryFn: () => api.runs(project) });

export const useTaskRuns = (task: Task) =>
  useQuery({
    queryKey: keys.taskRuns(task),
    queryFn: () => api.taskRuns(task),
    enabled: task.workflow !== null,
  });

export const useRun = (run: RunRef) => useQuery({ queryKey: keys.run(run), queryFn: () => api.run(run) });

export const usePlacedFindings = (task: Task) =>
  useQuery({
    queryKey: keys.findings(task),
    queryFn: () => api.findings(task),
    enabled: task.workflow !== null,
  }).data ?? NONE;

/** Resolves once all that is on screen of the project's tasks and runs shows what `change` did. */
export async function shown<Result>(project: ProjectId, change: Promise<Result>) {
  const result = await change;
  await queryClient.invalidateQueries({ queryKey: keys.tasks(project) });
  return result;
}

/** A refusal becomes a toast. */
export const useRunCommand = (run: RunRef) =>
  useMutation({ mutationFn: (command: RunCommand) => shown(run.project, api.actOnRun(run, command)) });
