import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "../../api/client";
import { useMembers, useProjects } from "../../api/queries";
import type { Agent, NewTeam, ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Select } from "../../kit/Field";
import { Menu, MenuItem } from "../../kit/Menu";
import { Roster, RosterEntry } from "../../kit/Roster";
import { showNotice, showWarning } from "../../lib/toast";
import { useAgentChoices } from "../../widgets/agents/AssigneeFields";
import { agentTitle } from "../../widgets/agents/titles";
import { nameList } from "../../widgets/names";

/** Adds a ready-made team in one click. Existing members stay as they are. */
export function Templates({ project }: { project: ProjectId }) {
  const agents = useAgentChoices(project);
  const members = useMembers(project).data ?? [];
  const others = (useProjects().data ?? []).filter(({ id }) => id !== project);
  const [chosen, setChosen] = useState<{ agent?: string; reviewer?: string }>({});
  const agent = chosen.agent ?? agents[0]?.name ?? "";
  const otherAgents = agents.filter(({ name }) => name !== agent);
  const reviewerAgent =
    (otherAgents.find(({ name }) => name === chosen.reviewer) ?? otherAgents[0])?.name ?? "";

  const adding = useMutation({
    async mutationFn(team: NewTeam) {
      const after = (await api.addTeam(project, team)).members.map(({ name }) => name);
      const added = after.filter((name) => members.every((member) => member.name !== name));
      if (added.length > 0) showNotice(`Added ${nameList(added)}`);
      else showWarning("That team has nobody who is not in this one");
    },
  });
  const add = (title: string, team: NewTeam) => (
    <Button
      size="small"
      aria-label={`Add team: ${title}`}
      disabled={adding.isPending || agents.length === 0}
      onClick={() => adding.mutate(team)}
    >
      Add
    </Button>
  );

  return (
    <Roster
      title={members.length > 0 ? "Add from a template" : "Start with a team"}
      actions={
        <>
          <Dim>on</Dim>
          <AgentSelect
            label="The team runs on"
            agents={agents}
            value={agent}
            onChange={(agent) => setChosen({ ...chosen, agent })}
          />
        </>
      }
    >
      <RosterEntry end={add("Solo", { kind: "solo", agent })}>
        <Template title="Solo" about="One developer. You write the tasks and review them." />
      </RosterEntry>
      <RosterEntry end={add("Lead and two developers", { kind: "trio", agent })}>
        <Template title="Lead and two developers" about="The lead plans your goal, and reviews the work." />
      </RosterEntry>
      <RosterEntry
        end={
          <>
            <AgentSelect
              label="The reviewer runs on"
              agents={otherAgents}
              value={reviewerAgent}
              onChange={(reviewer) => setChosen({ ...chosen, reviewer })}
            />
            {add("Cross-review", { kind: "crossReview", agent, reviewerAgent })}
          </>
        }
      >
        <Template title="Cross-review" about="The same, with a reviewer on another agent." />
      </RosterEntry>
      {others.length > 0 && (
        <RosterEntry
          end={
            <Menu trigger={<Button size="small">Copy from…</Button>}>
              {others.map(({ id, name, path }) => (
                <MenuItem key={id} onSelect={() => adding.mutate({ kind: "copy", from: id })}>
                  {name} <Dim>{path}</Dim>
                </MenuItem>
              ))}
            </Menu>
          }
        >
          <Template title="Another project's team" about="With its instructions and rubrics." />
        </RosterEntry>
      )}
    </Roster>
  );
}

const Template = ({ title, about }: { title: string; about: string }) => (
  <div>
    <p>
      <b>{title}</b>
    </p>
    <Dim>{about}</Dim>
  </div>
);

type SelectProps = { label: string; agents: Agent[]; value: string; onChange: (agent: string) => void };

const AgentSelect = ({ label, agents, value, onChange }: SelectProps) => (
  <Select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
    {agents.map((agent) => (
      <option key={agent.name} value={agent.name}>
        {agentTitle(agent) + (agent.installed ? "" : " (not installed)")}
      </option>
    ))}
  </Select>
);
