import { useAgents } from "../../api/queries";
import type { Agent } from "../../api/types";

/** An agent's title. The demo's agent is always labelled as scripted. */
export const agentTitle = ({ title, scripted }: Agent) =>
  scripted && !/scripted/i.test(title) ? `${title} (scripted, no model)` : title;

/** Gives the title for an agent's name, or the name itself if the agent is gone. */
export function useAgentTitle() {
  const agents = useAgents().data;
  return (name: string) => {
    const agent = agents?.find((candidate) => candidate.name === name);
    return agent ? agentTitle(agent) : name;
  };
}
