import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "./cache";
import { api, type RunRef, type TaskRef } from "./client";
import { keys } from "./keys";
import type { PlacedFinding, ProjectId, RunCommand, Task } from "./types";

const NONE: PlacedFinding[] = [];

export const useWorkflows = (project: ProjectId) =>
  useQuery({ queryKey: keys.workflows(project), queryFn: () => api.workflows(project) });

/** The workflows, each with whether it is required for the task's files as they are now. */
export const useTaskWorkflows = (task: TaskRef) =>
  useQuery({ queryKey: keys.taskWorkflows(task), queryFn: () => api.taskWorkflows(task) });

export const useRuns = (project: ProjectId) =>
  useQuery({ queryKey: [...keys.runs(project), "ledger"], queryFn: () => api.runs(project) });

const useTaskRuns = (task: Task) =>
  useQuery({
    queryKey: keys.taskRuns(task),
    queryFn: () => api.taskRuns(task),
    enabled: task.workflow !== null,
  });

/** The latest run of each workflow, by its name. */
export function useLatestRuns(task: Task) {
  const runs = useTaskRuns(task).data ?? [];
  return new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [run.workflow, run]));
}

export const useRun = (run: RunRef) => useQuery({ queryKey: keys.run(run), queryFn: () => api.run(run) });

export const usePlacedFindings = (task: Task) =>
  useQuery({
    queryKey: keys.findings(task),
    queryFn: () => api.findings(task),
    enabled: task.workflow !== null,
  }).data ?? NONE;

/** Waits for `change`, and then until the project's tasks and runs on screen show its effect. */
export async function afterRefresh<Result>(project: ProjectId, change: Promise<Result>) {
  const result = await change;
  await queryClient.invalidateQueries({ queryKey: keys.tasks(project) });
  return result;
}

/** A refusal becomes a toast. */
export const useRunCommand = (run: RunRef) =>
  useMutation({ mutationFn: (command: RunCommand) => afterRefresh(run.project, api.actOnRun(run, command)) });
