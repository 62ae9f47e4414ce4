import { useQueries } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { agentsQuery, membersQuery, remoteQuery, sandboxQuery, settingsQuery } from "../api/queries";
import type { Task } from "../api/types";
import { wouldStartBehind } from "../features/merging/BehindRemote";
import { whyNoSandbox } from "../widgets/agents/sandbox";
import { assigneeNameOf } from "../widgets/task/status";

/**
 * Gives a function that says whether Start can skip its dialog: the task has an assignee, and there is no missing
 * sandbox or newer remote to warn about. It waits for those facts, so that an early click skips no warning.
 */
export function useStartsAtOnce(task: Task) {
  const [members, remote, settings] = [
    membersQuery(task.project),
    remoteQuery(task.project),
    settingsQuery(task.project),
  ];
  // They are read ahead, so that a click seldom waits.
  useQueries({ queries: [members, remote, settings, agentsQuery, sandboxQuery] });

  return async () => {
    if (assigneeNameOf(task) === null) return false;
    // What can't be read gives no warning. The engine still refuses a start that is not allowed.
    const unread = () => undefined;
    const [team, lag, config, agents, sandbox] = await Promise.all([
      queryClient.ensureQueryData(members).catch(unread),
      queryClient.ensureQueryData(remote).catch(unread),
      queryClient.ensureQueryData(settings).catch(unread),
      queryClient.ensureQueryData(agentsQuery).catch(unread),
      queryClient.ensureQueryData(sandboxQuery).catch(unread),
    ]);
    const agentName = task.agent ?? team?.find(({ name }) => name === task.owner)?.agent;
    const agent = agents?.find(({ name }) => name === agentName);
    const lacksSandbox =
      task.status === "pending" && !task.runner && whyNoSandbox(sandbox, config, agent) !== undefined;
    return !lacksSandbox && !wouldStartBehind(task, lag);
  };
}
