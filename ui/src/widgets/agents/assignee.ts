import { useMembers } from "../../api/queries";
import type { PermissionsChoice, Task } from "../../api/types";
import { choiceOf } from "../runners/place";

/** Who does a task, and how: a member, an agent with a model, or, with neither, the person. */
export type Assignee = {
  owner: string;
  agent: string;
  model: string;
  effort: string;
  /** A runner's name, `local` for this machine, or empty for where the owner runs. */
  runner: string;
  permissions: PermissionsChoice;
  planFirst: boolean;
};

export const MYSELF: Assignee = {
  owner: "",
  agent: "",
  model: "",
  effort: "",
  runner: "",
  permissions: "inherit",
  planFirst: false,
};

export function useAssigneeOf(task: Task): Assignee {
  const { owner, agent, model, effort, runner, ownPermissions, plan } = task;
  const member = useMembers(task.project).data?.find(({ name }) => name === owner);
  return {
    owner: owner ?? "",
    agent: agent ?? "",
    model: model ?? "",
    effort: effort ?? "",
    runner: choiceOf(runner, member),
    permissions: ownPermissions ?? "inherit",
    planFirst: plan !== null,
  };
}
