import { useAgents, useKnownSettings, useSandbox } from "../../api/queries";
import { useRunners } from "../../api/runners";
import type { Agent, ProjectId, SandboxStatus, Settings } from "../../api/types";
import { isSandbox } from "../runners/place";

export const UNCONFINED = "can read and change all that you can";
export const UNCONFINED_THERE = "can read and change all that its account there can";
export const NO_SANDBOX_HERE = "this machine has none";

/**
 * Why `agent` would run without a sandbox in this project, or undefined if it would have one. With no `agent`,
 * why every agent would. On a `runner`, only that runner's settings count.
 */
export function useWhyNoSandbox(project: ProjectId, agent?: string, runner?: string): string | undefined {
  const named = useAgents().data?.find(({ name }) => name === agent);
  const here = whyNoSandbox(useSandbox().data, useKnownSettings(project), named);
  const there = useRunners().data?.find(({ name }) => name === runner);
  if (!runner) return here;
  if (there && !isSandbox(there)) return `${runner} is an SSH host`;
}

export function whyNoSandbox(status?: SandboxStatus, settings?: Settings, named?: Agent): string | undefined {
  if (settings?.config?.sandbox.enabled === false && settings.commandsTrusted)
    return "muster.toml turns it off";
  if (named?.sandbox === false) return `${named.title} is set to run without it`;
  if (status?.problem && !named?.scripted) return NO_SANDBOX_HERE;
}
