import { useAgents, useMembers, useProjects } from "../api/queries";
import type { Agent, Permissions, ProjectId } from "../api/types";
import { Caution } from "../components/Caution";
import { Copyable } from "../components/Copyable";
import { Checkbox, Field, FieldRow, Select } from "../components/Field";
import { type Assignee, MYSELF } from "./assignee";
import { OfferField } from "./OfferField";
import { PERMISSIONS } from "./permissions";
import { UNCONFINED, useWhyNoSandbox } from "./sandbox";
import { agentTitle, useAgentTitle } from "./titles";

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
  /** Is given only the fields that change. */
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
  const install = chosen?.installed === false && chosen.installCommand;
  const runs = value.agent || members.find(({ name }) => name === value.owner)?.agent;
  const whyNoSandbox = useWhyNoSandbox(project, runs);

  function choose(option: string) {
    const [kind, name = ""] = option.split(":");
    const member = members.find((member) => kind === "owner" && member.name === name);
    const permissions = member?.permissions ?? (value.owner ? MYSELF.permissions : value.permissions);
    onChange({
      owner: member?.name ?? "",
      agent: kind === "agent" ? name : "",
      model: "",
      effort: "",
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
                  {agentTitle(agent) + (agent.installed ? "" : " (not installed)")}
                </option>
              ))}
              {purpose === "task" && <option value="">Myself</option>}
            </Select>
          )}
        </Field>
        {chosen && !chosen.scripted && (
          <FieldRow>
            <OfferField of="model" choice={value} onChange={(model) => onChange({ model })} />
            <OfferField of="effort" choice={value} onChange={(effort) => onChange({ effort })} />
          </FieldRow>
        )}
      </FieldRow>
      {runs && (
        <FieldRow>
          <Field
            label="Permissions"
            note={
              whyNoSandbox &&
              value.permissions === "all" &&
              "With no sandbox, only edits are allowed unasked."
            }
          >
            {(id) => (
              <Select
                id={id}
                value={value.permissions}
                onChange={(event) => onChange({ permissions: event.target.value as Permissions })}
              >
                {Object.entries(PERMISSIONS).map(([level, label]) => (
                  <option key={level} value={level}>
                    {label}
                  </option>
                ))}
              </Select>
            )}
          </Field>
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
      {runs && whyNoSandbox && (
        <Caution>
          <b>No sandbox:</b> {whyNoSandbox}. The agent {UNCONFINED}.
        </Caution>
      )}
    </>
  );
}
