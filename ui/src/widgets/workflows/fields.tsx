// The fields that a new run and the project's settings share.

import { useMembers } from "../../api/queries";
import type { Impact, Permissions, ProjectId, Task } from "../../api/types";
import { Field, FieldRow, Select } from "../../kit/Field";
import { useAgentChoices } from "../agents/AssigneeFields";
import { ModelOptionField } from "../agents/ModelOptionField";
import { NoSandboxNote } from "../agents/NoSandbox";
import { PERMISSIONS } from "../agents/permissions";
import { agentTitle } from "../agents/titles";

/** The agent for one of a workflow's roles. Muster chooses whatever is empty. */
export type RoleAgent = { agent: string; model: string; effort: string };

const IMPACTS: Record<Impact, string> = {
  low: "Inside one function",
  medium: "Inside a module",
  high: "Across modules",
};

export function ImpactField({ value, onChange }: { value: Impact; onChange: (impact: Impact) => void }) {
  return (
    <Field label="Widest fix">
      {(id) => (
        <Select id={id} value={value} onChange={(event) => onChange(event.target.value as Impact)}>
          <Options labels={IMPACTS} />
        </Select>
      )}
    </Field>
  );
}

type RoleAgentProps = {
  project: ProjectId;
  label: string;
  /** The label of the option for choosing no agent. */
  otherwise: string;
  roleAgent: RoleAgent;
  onChange: (roleAgent: RoleAgent) => void;
};

export function RoleAgentFields({ project, label, otherwise, roleAgent, onChange }: RoleAgentProps) {
  const agents = useAgentChoices(project);
  const chosen = agents.find(({ name }) => name === roleAgent.agent);
  const isTuned = roleAgent.model !== "" || roleAgent.effort !== "";
  return (
    <FieldRow>
      <Field label={label}>
        {(id) => (
          <Select
            id={id}
            value={roleAgent.agent}
            onChange={(event) => onChange({ agent: event.target.value, model: "", effort: "" })}
          >
            <option value="">{otherwise}</option>
            {agents.map((agent) => (
              <option key={agent.name} value={agent.name}>
                {agentTitle(agent) + (agent.installed ? "" : " (not installed)")}
              </option>
            ))}
            {roleAgent.agent && !chosen && <option>{roleAgent.agent}</option>}
          </Select>
        )}
      </Field>
      <FieldRow>
        {(isTuned || (roleAgent.agent && !chosen?.scripted)) && (
          <>
            <ModelOptionField
              of="model"
              choice={roleAgent}
              onChange={(model) => onChange({ ...roleAgent, model })}
            />
            <ModelOptionField
              of="effort"
              choice={roleAgent}
              onChange={(effort) => onChange({ ...roleAgent, effort })}
            />
          </>
        )}
      </FieldRow>
    </FieldRow>
  );
}

type RunAgentProps = {
  task: Task;
  roleAgent: RoleAgent;
  permissions: Permissions | undefined;
  onRoleAgent: (roleAgent: RoleAgent) => void;
  onPermissions: (permissions: Permissions | undefined) => void;
};

/** The agent for every role of one run, and its permissions. */
export function RunAgentFields({ task, roleAgent, permissions, onRoleAgent, onPermissions }: RunAgentProps) {
  const members = useMembers(task.project).data ?? [];
  const usual = task.agent ?? (members.find(({ name }) => name === task.owner) ?? members[0])?.agent;
  return (
    <>
      <RoleAgentFields
        project={task.project}
        label="Agent"
        otherwise="Each role's own, else the task's"
        roleAgent={roleAgent}
        onChange={onRoleAgent}
      />
      <FieldRow>
        <Field label="Permissions">
          {(id) => (
            <Select
              id={id}
              value={permissions ?? ""}
              onChange={(event) => onPermissions((event.target.value as Permissions) || undefined)}
            >
              <option value="">As for the task's agent</option>
              <Options labels={PERMISSIONS} />
            </Select>
          )}
        </Field>
        <span />
      </FieldRow>
      <NoSandboxNote project={task.project} agent={roleAgent.agent || usual} subject="Each agent" />
    </>
  );
}

const Options = ({ labels }: { labels: Record<string, string> }) =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
