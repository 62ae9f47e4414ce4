import type { QueryKey } from "@tanstack/react-query";
import { keys } from "./keys";
import type { Event, Push } from "./types";

/** The queries that a push makes out of date. */
export function staleAfter(push: Push): QueryKey[] {
  if (push.type === "hello") return [];
  if (push.type === "event") return staleAfterEvent(push.event);
  if (push.type === "agentErrands") return [keys.errands];
  if (push.type === "project") return [keys.remote(push.project), keys.tasks(push.project), keys.attention];
  if (push.type === "targetCheck") return [keys.targetCheck(push.project), keys.targetOutput(push.project)];
  if (push.type === "deskLog") return [keys.deskLogs(push.project)];
  if (push.type === "desk") return [keys.members(push.project), keys.tasks(push.project), keys.attention];
  const task = { project: push.project, id: push.task };
  switch (push.type) {
    case "log":
      return [keys.log(task)];
    case "job":
      return [keys.jobs(task), keys.jobOutput(task)];
    case "run":
      return [keys.tasks(task.project), keys.attention, keys.jobs(task), keys.evidence(task)];
    case "worktree":
      return [keys.tasks(task.project), keys.attention, keys.diff(task), keys.evidence(task)];
  }
}

function staleAfterEvent({ project, task: id, what }: Event): QueryKey[] {
  if (what.kind === "projectAdded") return [keys.projects, keys.agents, keys.attention];
  if (what.kind === "projectsChanged") return [keys.everything];
  if (what.kind === "agentsChanged" || project === null)
    return [keys.agents, keys.registry, keys.runners, keys.doctor, keys.sandbox];
  if (what.kind === "rulesChanged") return [keys.rules(project)];
  if (what.kind === "settingsChanged")
    return [
      keys.settings(project),
      keys.doctor,
      keys.sandbox,
      keys.workflows(project),
      keys.allEvidence(project),
      keys.projects,
      keys.remote(project),
      keys.tasks(project),
      keys.attention,
    ];
  // A card says whether its task has an open question.
  if (what.kind === "messagesChanged")
    return [keys.messages(project), keys.tasks(project), keys.members(project), keys.attention];
  if (id === null) return [keys.members(project), keys.tasks(project), keys.attention];
  const task = { project, id };
  const stale = [
    keys.tasks(project),
    keys.attention,
    keys.outline(project),
    keys.brief(task),
    keys.timeline(task),
    keys.diff(task),
    keys.revisions(task),
  ];
  // A decision changes no file, and the evidence of a large diff is long.
  if (what.kind !== "decided") stale.push(keys.evidence(task));
  // These events can follow a change to muster.toml, which has no event of its own.
  const readsSettings = what.kind === "mergeRefused" || what.kind === "completed" || what.kind === "started";
  return readsSettings ? [...stale, keys.settings(project)] : stale;
}
