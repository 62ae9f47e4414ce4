import type { ReactNode } from "react";
import { useAgents, useDoctor, useSandbox } from "../../api/queries";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { ProblemNote, ProblemText } from "../../kit/ProblemText";
import { Roster, RosterEntry } from "../../kit/Roster";
import { Unavailable } from "../../kit/States";
import { MissingSandbox } from "../../widgets/agents/NoSandbox";
import { AgentEntry } from "./AgentEntry";
import { FirstInstalls } from "./FirstInstalls";

type Props = {
  title: string;
  /** Offers to remove any agent, or to sign in to it. The first screen leaves that out. */
  canManage?: boolean;
  action?: ReactNode;
};

/** Lists the agents at once, and adds whether each is ready when the doctor has started it. */
export function AgentList({ title, canManage, action }: Props) {
  const agents = useAgents();
  const doctor = useDoctor();
  if (!agents.data) return <Unavailable query={agents} />;
  const trouble = doctor.error ?? doctor.data?.git;
  return (
    <Roster
      title={title}
      actions={
        <>
          <Button variant="quiet" size="small" busy={doctor.isFetching} onClick={() => doctor.refetch()}>
            Check again
          </Button>
          {action}
        </>
      }
    >
      {trouble && (
        <RosterEntry details={<ProblemNote error={trouble} />}>
          <b>This machine</b>
        </RosterEntry>
      )}
      {doctor.data?.projects.map(({ id, name, problem }) => (
        <RosterEntry
          key={id}
          end={<Badge tone="waiting">Not ready</Badge>}
          details={<ProblemText problem={problem} />}
        >
          <b>{name}</b>
          <Dim>Its commands can't run on this machine.</Dim>
        </RosterEntry>
      ))}
      {doctor.data?.runners?.map(
        ({ name, problem }) =>
          problem && (
            <RosterEntry
              key={name}
              end={<Badge tone="bad">Not ready</Badge>}
              details={<ProblemText problem={problem} />}
            >
              <b>{name}</b>
              <Dim>No agent can work on this runner.</Dim>
            </RosterEntry>
          ),
      )}
      {agents.data.map((agent) => (
        <AgentEntry
          key={agent.name}
          agent={agent}
          health={doctor.data?.agents.find(({ name, installed }) => name === agent.name && installed)}
          checking={doctor.isFetching}
          canManage={canManage}
        />
      ))}
      <FirstInstalls agents={agents.data} />
      <SandboxEntry />
    </Roster>
  );
}

function SandboxEntry() {
  const sandbox = useSandbox().data;
  if (!sandbox) return null;
  const { problem } = sandbox;
  return (
    <RosterEntry
      end={problem ? <Badge tone="waiting">No sandbox</Badge> : <Badge tone="good">Available</Badge>}
      details={problem && <MissingSandbox />}
    >
      <b>Sandbox</b>
      <Dim>Keeps your keys and your other files from agents, setups and checks.</Dim>
    </RosterEntry>
  );
}
