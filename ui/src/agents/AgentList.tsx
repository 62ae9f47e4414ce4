import type { ReactNode } from "react";
import { useAgents, useDoctor, useSandbox } from "../api/queries";
import { Badge } from "../components/Badge";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { ProblemNote, ProblemText } from "../components/ProblemText";
import { Roster, RosterEntry } from "../components/Roster";
import { Unavailable } from "../components/States";
import { AgentEntry } from "./AgentEntry";
import { UNCONFINED } from "./sandbox";

/** The agents show at once. Whether each is ready follows, once it has been started and asked. */
export function AgentList({ title, action }: { title: string; action?: ReactNode }) {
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
      {agents.data.map((agent) => (
        <AgentEntry
          key={agent.name}
          agent={agent}
          health={doctor.data?.agents.find(({ name, installed }) => name === agent.name && installed)}
          checking={doctor.isFetching}
        />
      ))}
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
      details={problem && <ProblemText problem={problem} />}
    >
      <b>Sandbox</b>
      <Dim>
        {problem ? `Agents ${UNCONFINED}.` : "Keeps agents from writing to your checkout and your files."}
      </Dim>
    </RosterEntry>
  );
}
