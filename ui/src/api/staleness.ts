import type { QueryKey } from "@tanstack/react-query";
import { keys } from "./keys";
import type { Event, Push } from "./types";

/** The queries that a push makes out of date. */
export function staleAfter(push: Push): QueryKey[] {
  if (push.type === "hello") return [];
  if (push.type === "event") return staleAfterEvent(push.event);
  const task = { project: push.project, id: push.task };
  switch (push.type) {
    case "log":
      return [keys.log(task)];
    case "run":
      return [keys.tasks(task.project), keys.attention];
    case "worktree":
      return [keys.tasks(task.project), keys.attention, keys.diff(task)];
  }
}

function staleAfterEvent({ project, task: id, what }: Event): QueryKey[] {
  if (what.kind === "projectAdded") return [keys.projects, keys.agents];
  if (what.kind === "agentsChanged" || project === null) return [keys.agents];
  if (id === null) return [keys.members(project), keys.tasks(project)];
  const task = { project, id };
  return [keys.tasks(project), keys.attention, keys.timeline(task), keys.diff(task), keys.revisions(task)];
}
