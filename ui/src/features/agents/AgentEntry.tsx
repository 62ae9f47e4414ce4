import { useMutation, useMutationState } from "@tanstack/react-query";
import { refresh } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { Agent, AgentHealth } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { Since } from "../../kit/Clock";
import { Copyable } from "../../kit/Copyable";
import { Dim } from "../../kit/Dim";
import { ProblemNote, ProblemText } from "../../kit/ProblemText";
import { RosterEntry } from "../../kit/Roster";
import { ScriptedBadge } from "../../widgets/agents/ScriptedBadge";
import styles from "./AgentList.module.css";
import { joinCommand } from "./command";

type Props = { agent: Agent; health: AgentHealth | undefined; checking: boolean };

export function AgentEntry({ agent, health, checking }: Props) {
  const removing = useMutation({ mutationFn: () => api.removeAgent(agent.name) });
  const { install, latest } = useInstall(agent.name);
  const installing = latest?.status === "pending";
  const custom = !agent.preset && !agent.scripted;
  const tooOld = health?.problem?.code === "agent_too_old";
  const installable = agent.preset && (!agent.installed || tooOld);
  const commands = {
    Runs: custom && joinCommand(agent.command),
    Writes: agent.writable.join(", "),
    "Or run": !agent.installed && agent.installCommand,
    // Shown for a ready agent too, because some agents report being signed out only at their first prompt.
    "Sign in": agent.installed && !tooOld && agent.signInCommand,
  };
  return (
    <RosterEntry
      end={
        <>
          {installing && (
            <Dim>
              Installing with npm, for <Since at={latest.submittedAt} />
            </Dim>
          )}
          {custom && (
            <Button variant="quiet" size="small" busy={removing.isPending} onClick={() => removing.mutate()}>
              Remove
            </Button>
          )}
          {!installing && <Readiness agent={agent} health={health} checking={checking} />}
          {installable && (
            <Button size="small" busy={installing} onClick={() => install()}>
              {tooOld ? "Update" : "Install"}
            </Button>
          )}
        </>
      }
      details={
        <>
          {health?.problem && <ProblemText problem={health.problem} />}
          <ProblemNote error={installable && latest?.error} />
          {Object.entries(commands).map(
            ([purpose, command]) =>
              command && (
                <div key={purpose} className={styles.command}>
                  <Dim>{purpose}</Dim>
                  <Copyable text={command} what={purpose === "Writes" ? "the folders" : "the command"} />
                </div>
              ),
          )}
        </>
      }
    >
      <b>{agent.title}</b>
      {agent.scripted && <ScriptedBadge />}
      {!agent.sandbox && <Badge tone="waiting">No sandbox</Badge>}
    </RosterEntry>
  );
}

function Readiness({ agent, health, checking }: Props) {
  if (!agent.installed) return <Badge>Not installed</Badge>;
  if (checking) return <Badge>Checking…</Badge>;
  if (!health) return <Badge>Installed</Badge>;
  if (!health.problem) return <Badge tone="good">Ready</Badge>;
  if (health.problem.code === "agent_too_old") return <Badge tone="waiting">Too old</Badge>;
  return health.problem.code === "agent_not_signed_in" ? (
    <Badge tone="waiting">Signed out</Badge>
  ) : (
    <Badge tone="bad">Not working</Badge>
  );
}

/**
 * An install takes minutes, so its state is read from the mutation cache, which survives a visit to another
 * page.
 */
function useInstall(name: string) {
  const mutationKey = ["install", name];
  const { mutate } = useMutation({
    mutationKey,
    mutationFn: () => api.installAgent(name),
    onSuccess: () => refresh(keys.agents),
    meta: { showsError: true },
  });
  return { install: mutate, latest: useMutationState({ filters: { mutationKey } }).at(-1) };
}
