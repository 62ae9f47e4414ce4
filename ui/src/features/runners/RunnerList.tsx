import { useRunnerHealth } from "../../api/runners";
import type { Runner, RunnerHealth } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { ProblemNote, sentence } from "../../kit/ProblemText";
import { Roster, RosterEntry } from "../../kit/Roster";
import { plural } from "../../lib/format";
import { openDialog } from "../../state/dialogs";
import { useAgentTitle } from "../../widgets/agents/titles";
import { addressOf, isSandbox, KINDS } from "../../widgets/runners/place";
import { RemoveRunnerDialog } from "./RemoveRunnerDialog";
import { RunnerDialog } from "./RunnerDialog";

const add = () => openDialog(<RunnerDialog />);

/** All that someone with no runner sees of them. */
export const FirstRunnerButton = () => (
  <ButtonRow>
    <Button variant="quiet" size="small" onClick={add}>
      Run agents on another machine…
    </Button>
  </ButtonRow>
);

export function RunnerList({ runners }: { runners: Runner[] }) {
  return (
    <Roster
      title="For all projects"
      actions={
        <Button size="small" onClick={add}>
          Add runner…
        </Button>
      }
    >
      {runners.map((runner) => (
        <RunnerEntry key={runner.name} runner={runner} />
      ))}
    </Roster>
  );
}

function RunnerEntry({ runner }: { runner: Runner }) {
  const { name, target, slots, env, files } = runner;
  const { data, error, isFetching, refetch } = useRunnerHealth(runner);
  const health = isFetching || error ? undefined : data;
  const sent = [...env, ...files];
  return (
    <RosterEntry
      end={
        <>
          {health?.problem && <Badge tone="bad">Not ready</Badge>}
          {health && !health.problem && <Badge tone="good">Ready</Badge>}
          <Button size="small" busy={isFetching} onClick={() => refetch()}>
            Check
          </Button>
          <Button variant="quiet" size="small" onClick={() => openDialog(<RunnerDialog runner={runner} />)}>
            Edit…
          </Button>
          <Button variant="quiet" size="small" onClick={() => openDialog(<RemoveRunnerDialog name={name} />)}>
            Remove…
          </Button>
        </>
      }
      details={
        <>
          <Dim>
            {KINDS[target.kind]} · {addressOf(target)}
            {slots && ` · ${plural(slots, "agent")} at once`}
            {sent.length > 0 && ` · is sent ${sent.join(", ")}`}
          </Dim>
          {isFetching ? <Dim>Connecting. This can take a minute.</Dim> : <ProblemNote error={error} />}
          {health && <Findings health={health} />}
        </>
      }
    >
      <b>{name}</b>
      {!isSandbox(runner) && <Badge tone="waiting">No sandbox</Badge>}
    </RosterEntry>
  );
}

function Findings({ health: { problem, agents, lacks } }: { health: RunnerHealth }) {
  const titleOf = useAgentTitle();
  if (problem) return <ProblemNote error={problem} />;
  return (
    <div role="status">
      {agents.length > 0 && <p>It has {agents.map(titleOf).join(", ")}.</p>}
      {lacks.map((lack) => (
        <p key={lack}>{sentence(lack)}</p>
      ))}
    </div>
  );
}
