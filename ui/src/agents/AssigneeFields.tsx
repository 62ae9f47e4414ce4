import { useAgents, useMembers, useProjects } from "../api/queries";
import type { Agent, ProjectId, Task } from "../api/types";
import { Copyable } from "../components/Copyable";
import { Field, FieldRow, Select } from "../components/Field";
import { ModelField } from "./ModelField";
import { agentTitle, useAgentTitle } from "./titles";

/** Who does a task: a member, an agent with a model, or, with all three empty, the person. */
export type Assignee = { owner: string; agent: string; model: string };

export const MYSELF: Assignee = { owner: "", agent: "", model: "" };

export const assigneeOf = ({ owner, agent, model }: Task): Assignee => ({
  owner: owner ?? "",
  agent: agent ?? "",
  model: model ?? "",
});

/** The likeliest choice first. The scripted agent knows only the demo's repository. */
export function useAgentChoices(project: ProjectId): Agent[] {
  const inDemo = useProjects().data?.find(({ id }) => id === project)?.demo;
  const rank = (agent: Agent) => Number(agent.scripted) + Number(agent.installed);
  return (useAgents().data ?? [])
    .filter((agent) => inDemo || !agent.scripted)
    .sort((a, b) => rank(b) - rank(a));
}

type Props = {
  project: ProjectId;
  value: Assignee;
  onChange: (assignee: Assignee) => void;
  /** Leaves out the members and the person. */
  agentsOnly?: boolean;
};

export function AssigneeFields({ project, value, onChange, agentsOnly }: Props) {
  const agents = useAgentChoices(project);
  const members = useMembers(project).data ?? [];
  const titleOf = useAgentTitle();
  const chosen = value.owner ? undefined : agents.find(({ name }) => name === value.agent);
  const install = chosen?.installed === false && chosen.installCommand;

  function choose(option: string) {
    const [kind, name = ""] = option.split(":");
    onChange(kind ? { ...MYSELF, [kind]: name } : MYSELF);
  }

  return (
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
                {agentTitle(agent) + (agent.installed ? "" : " (not installed)")}
              </option>
            ))}
            {!agentsOnly && <option value="">Myself</option>}
          </Select>
        )}
      </Field>
      {chosen && !chosen.scripted && (
        <ModelField
          agent={chosen.name}
          model={value.model}
          onChange={(model) => onChange({ ...value, model })}
        />
      )}
    </FieldRow>
  );
}
