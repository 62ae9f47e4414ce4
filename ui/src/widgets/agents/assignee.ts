import type { PermissionsChoice, Task } from "../../api/types";

/** Who does a task, and how: a member, an agent with a model, or, with neither, the person. */
export type Assignee = {
  owner: string;
  agent: string;
  model: string;
  effort: string;
  permissions: PermissionsChoice;
  planFirst: boolean;
};

export const MYSELF: Assignee = {
  owner: "",
  agent: "",
  model: "",
  effort: "",
  permissions: "inherit",
  planFirst: false,
};

export const assigneeOf = ({ owner, agent, model, effort, ownPermissions, plan }: Task): Assignee => ({
  owner: owner ?? "",
  agent: agent ?? "",
  model: model ?? "",
  effort: effort ?? "",
  permissions: ownPermissions ?? "inherit",
  planFirst: plan !== null,
});
