import { api } from "../api/client";
import type { Permissions, Task, TaskEdit } from "../api/types";

/** Who does a task, and how: a member, an agent with a model, or, with neither, the person. */
export type Assignee = {
  owner: string;
  agent: string;
  model: string;
  effort: string;
  permissions: Permissions;
  planFirst: boolean;
};

export const MYSELF: Assignee = {
  owner: "",
  agent: "",
  model: "",
  effort: "",
  permissions: "edits",
  planFirst: false,
};

export const assigneeOf = ({ owner, agent, model, effort, permissions, plan }: Task): Assignee => ({
  owner: owner ?? "",
  agent: agent ?? "",
  model: model ?? "",
  effort: effort ?? "",
  permissions,
  planFirst: plan !== null,
});

/** A task follows its owner's permissions until it has its own, so it is given them only if they differ. */
export async function saveTask(task: Task, { permissions, ...edit }: TaskEdit) {
  const saved = Object.keys(edit).length > 0 ? await api.editTask(task, edit) : task;
  return permissions && permissions !== saved.permissions ? api.editTask(task, { permissions }) : saved;
}
