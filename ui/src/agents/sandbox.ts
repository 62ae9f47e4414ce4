import { useAgents, useKnownSettings, useSandbox } from "../api/queries";
import type { ProjectId } from "../api/types";

export const UNCONFINED = "can read and change all that you can";

/** Why `agent`, or with none named every agent, would have no sandbox in this project. Nothing if it would have one. */
export function useWhyNoSandbox(project: ProjectId, agent?: string): string | undefined {
  const problem = useSandbox().data?.problem;
  const settings = useKnownSettings(project);
  const named = useAgents().data?.find(({ name }) => name === agent);
  if (problem) return "this machine has none";
  if (settings?.config?.sandbox.enabled === false && !settings.untrusted) return "muster.toml turns it off";
  if (named?.sandbox === false) return `${named.title} is set to run without it`;
}
