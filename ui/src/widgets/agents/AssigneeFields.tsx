import { useAgents, useMembers, useProjects } from "../../api/queries";
import { useRunners } from "../../api/runners";
import type { Agent, ProjectId } from "../../api/types";
import { Copyable } from "../../kit/Copyable";
import { Checkbox, Field, FieldRow, Select } from "../../kit/Field";
import { runnerInEffect } from "../runners/place";
import { RunnerField } from "../runners/RunnerField";
import type { Assignee } from "./assignee";
import { ModelOptionField } from "./ModelOptionField";
import { NoSandboxNote } from "./NoSandbox";
import { PermissionsField } from "./PermissionsField";
import { useWhyNoSandbox } from "./sandbox";
import { agentTitle, useAgentTitle } from "./titles";

/** The agents to choose from, the most likely first. The scripted agent is offered only in the demo. */
export function useAgentChoices(project: ProjectId): Agent[] {
  const inDemo = useProjects().data?.find(({ id }) => id === project)?.demo;
  // The demo's scripted agent, then installed agents, then the rest.
  const rank = (agent: Agent) => Number(agent.scripted) + Number(agent.installed);
  return (useAgents().data ?? [])
    .filter((agent) => inDemo || !agent.scripted)
    .sort((a, b) => rank(b) - rank(a));
}

/** Until the agents, the members and the runners have been read, `AssigneeFields` may gain rows. */
export const useAssigneesLoading = (project: ProjectId) =>
  [useAgents(), useMembers(project), useRunners()].some(({ isPending }) => isPending);

type Props = {
  project: ProjectId;
  value: Assignee;
  /** Called with only the fields that change. */
  onChange: (fields: Partial<Assignee>) => void;
  /** A member is always an agent, and a task is never handed over to the person. */
  purpose?: "task" | "member" | "handOver";
};

export function AssigneeFields({ project, value, onChange, purpose = "task" }: Props) {
  const agentsOnly = purpose === "member";
  const agents = useAgentChoices(project);
  const members = useMembers(project).data ?? [];
  const titleOf = useAgentTitle();
  const chosen = value.owner ? undefined : agents.find(({ name }) => name === value.agent);
  const owner = members.find(({ name }) => name === value.owner);
  const runs = value.agent || owner?.agent;
  const runner = runnerInEffect(value.runner, owner);
  const install = !runner && chosen?.installed === false && chosen.installCommand;
  const whyNoSandbox = useWhyNoSandbox(project, runs, runner);

  function choose(option: string) {
    const [kind, name = ""] = option.split(":");
    const member = members.find((member) => kind === "owner" && member.name === name);
    const permissions = member || owner ? "inherit" : value.permissions;
    onChange({
      owner: member?.name ?? "",
      agent: kind === "agent" ? name : "",
      model: "",
      effort: "",
      runner: member || owner || !name ? "" : value.runner,
      permissions,
    });
  }

  return (
    <>
      <FieldRow>
        <Field
          label={agentsOnly ? "Agent" : "Done by"}
          note={install && <Copyable text={install} what="the install command" />}
        >
          {(id) => (
            <Select
              id={id}
              value={value.owner ? `owner:${value.owner}` : value.agent && `agent:${value.agent}`}
              onChange={(event) => choose(event.target.value)}
            >
              {!agentsOnly &&
                members.map(({ name, agent }) => (
                  <option key={name} value={`owner:${name}`}>
                    {name} · {titleOf(agent)}
                  </option>
                ))}
              {agents.map((agent) => (
                <option key={agent.name} value={`agent:${agent.name}`}>
                  {agentTitle(agent) + (agent.installed || runner ? "" : " (not installed)")}
                </option>
              ))}
              {purpose === "task" && <option value="">Myself</option>}
            </Select>
          )}
        </Field>
        {chosen && !chosen.scripted && (
          <FieldRow>
            <ModelOptionField of="model" choice={value} onChange={(model) => onChange({ model })} />
            <ModelOptionField of="effort" choice={value} onChange={(effort) => onChange({ effort })} />
          </FieldRow>
        )}
      </FieldRow>
      {(runs || runner) && (
        <RunnerField value={value.runner} owner={owner} onChange={(runner) => onChange({ runner })} />
      )}
      {runs && (
        <FieldRow>
          <PermissionsField
            value={value.permissions}
            owner={owner}
            hasSandbox={!whyNoSandbox}
            onChange={(permissions) => onChange({ permissions })}
          />
          {!agentsOnly && (
            <Checkbox
              checked={value.planFirst}
              onChange={(event) => onChange({ planFirst: event.target.checked })}
            >
              Plan first: no edits until I approve
            </Checkbox>
          )}
        </FieldRow>
      )}
      {runs && <NoSandboxNote project={project} agent={runs} runner={runner} subject="The agent" />}
    </>
  );
}
