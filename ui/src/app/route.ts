import { useSyncExternalStore } from "react";
import type { RunRef, TaskRef } from "../api/client";
import type { ProjectId } from "../api/types";

export type TaskTab = "changes" | "log" | "timeline";

export type ProjectTab = "board" | "runs" | "team" | "settings";

export type Route =
  | { page: "home" }
  | { page: ProjectTab; project: ProjectId }
  | { page: "desk"; project: ProjectId; member: string }
  | { page: "run"; project: ProjectId; id: number; step?: string; document?: string }
  | { page: "task"; project: ProjectId; id: number; tab: TaskTab; turn?: number; reviewer?: string };

export const href = {
  home: "#/",
  board: (project: ProjectId) => `#/projects/${project}`,
  /** The board, with its side panel open. */
  needs: (project: ProjectId) => `#/projects/${project}?show=needs`,
  team: (project: ProjectId) => `#/projects/${project}/team`,
  desk: (project: ProjectId, member: string) =>
    `#/projects/${project}/team?${new URLSearchParams({ member })}`,
  settings: (project: ProjectId) => `#/projects/${project}/settings`,
  runs: (project: ProjectId) => `#/projects/${project}/runs`,
  run: (run: RunRef) => `#/projects/${run.project}/runs/${run.id}`,
  step: (run: RunRef, step: string): string => `${href.run(run)}?${new URLSearchParams({ step })}`,
  document: (run: RunRef, document: string): string =>
    `${href.run(run)}?${new URLSearchParams({ document })}`,
  task: (task: TaskRef, tab: TaskTab = "changes") =>
    `#/projects/${task.project}/tasks/${task.id}${tab === "changes" ? "" : `/${tab}`}`,
  turn: (task: TaskRef, turn: number): string => `${href.task(task, "log")}?turn=${turn}`,
  review: (task: TaskRef, reviewer: string): string =>
    `${href.task(task, "log")}?${new URLSearchParams({ reviewer })}`,
};

const PATH =
  /^#\/projects\/(\d+)(?:\/(runs|team|settings)|\/runs\/(\d+)|\/tasks\/(\d+)(?:\/(log|timeline))?)?\/?$/;

export function parseRoute(hash: string): Route {
  const [path = "", query] = hash.split("?");
  const [, project, page, run, id, tab] = PATH.exec(path) ?? [];
  if (!project) return { page: "home" };
  const asked = new URLSearchParams(query);
  const member = asked.get("member");
  if (page === "team" && member) return { page: "desk", project: Number(project), member };
  if (run) {
    const [step, document] = [asked.get("step") ?? undefined, asked.get("document") ?? undefined];
    return { page: "run", project: Number(project), id: Number(run), step, document };
  }
  if (!id) return { page: (page as ProjectTab | undefined) ?? "board", project: Number(project) };
  return {
    page: "task",
    project: Number(project),
    id: Number(id),
    tab: tab === "log" || tab === "timeline" ? tab : "changes",
    turn: Number(asked.get("turn")) || undefined,
    reviewer: asked.get("reviewer") ?? undefined,
  };
}

export function navigate(to: string) {
  location.hash = to;
}

export function useRoute(): Route {
  return parseRoute(useSyncExternalStore(onHashChange, () => location.hash));
}

function onHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}
