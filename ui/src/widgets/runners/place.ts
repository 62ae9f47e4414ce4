import type { Member, Runner, RunnerTarget } from "../../api/types";

/** Stands for this machine wherever a runner is named. */
export const LOCAL = "local";

export const KINDS: Record<RunnerTarget["kind"], string> = {
  ssh: "SSH host",
  container: "Container",
  kubernetes: "Kubernetes",
};

export function addressOf(target: RunnerTarget) {
  if (target.kind === "ssh") return target.host;
  if (target.kind === "container") return target.image;
  return `${target.image} in ${[target.context, target.namespace].filter(Boolean).join("/")}`;
}

/** Whether a command there can harm nothing but its own task. */
export const isSandbox = ({ target }: Runner) => target.kind !== "ssh" || Boolean(target.asSandbox);

type Owner = Pick<Member, "runner"> | undefined;

/** The runner that a choice comes to, or undefined for this machine. An empty choice is the owner's. */
export function runnerInEffect(choice: string, owner: Owner): string | undefined {
  if (choice === LOCAL) return undefined;
  return choice || (owner?.runner ?? undefined);
}

/** The choice that comes to `runner`. */
export function choiceOf(runner: string | null | undefined, owner: Owner): string {
  const place = runner ?? LOCAL;
  return place === (owner?.runner ?? LOCAL) ? "" : place;
}
