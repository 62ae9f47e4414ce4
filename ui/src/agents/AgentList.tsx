import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { useAgents } from "../api/queries";
import type { Agent } from "../api/types";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Copyable } from "../components/Copyable";
import { Dim } from "../components/Dim";
import { Roster, RosterEntry } from "../components/Roster";
import { Unavailable } from "../components/States";
import styles from "./AgentList.module.css";
import { joinCommand } from "./command";
import { ScriptedBadge } from "./ScriptedBadge";

export function AgentList({ title, action }: { title: string; action?: ReactNode }) {
  const agents = useAgents();
  if (!agents.data) return <Unavailable query={agents} />;
  const lookAgain = agents.data.some((agent) => !agent.installed) && (
    <Button variant="quiet" size="small" busy={agents.isFetching} onClick={() => agents.refetch()}>
      Look again
    </Button>
  );
  return (
    <Roster
      title={title}
      actions={
        <>
          {lookAgain}
          {action}
        </>
      }
    >
      {agents.data.map((agent) => (
        <AgentEntry key={agent.name} agent={agent} />
      ))}
    </Roster>
  );
}

function AgentEntry({ agent }: { agent: Agent }) {
  const removing = useMutation({ mutationFn: () => api.removeAgent(agent.name) });
  const custom = !agent.preset && !agent.scripted;
  const commands = {
    Runs: custom && joinCommand(agent.command),
    Install: !agent.installed && agent.installCommand,
    "Sign in": agent.signInCommand,
  };
  return (
    <RosterEntry
      end={
        <>
          {custom && (
            <Button variant="quiet" size="small" busy={removing.isPending} onClick={() => removing.mutate()}>
              Remove
            </Button>
          )}
          {agent.installed ? <Badge tone="good">Installed</Badge> : <Badge>Not installed</Badge>}
        </>
      }
      details={Object.entries(commands).map(
        ([purpose, command]) =>
          command && (
            <div key={purpose} className={styles.command}>
              <Dim>{purpose}</Dim>
              <Copyable text={command} what="the command" />
            </div>
          ),
      )}
    >
      <b>{agent.title}</b>
      {agent.scripted && <ScriptedBadge />}
    </RosterEntry>
  );
}
