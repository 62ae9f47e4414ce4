// The fields that a new run and the project's settings share.

import { useAgentChoices } from "../agents/AssigneeFields";
import { OfferField } from "../agents/OfferField";
import { PERMISSIONS } from "../agents/permissions";
import { UNCONFINED, useWhyNoSandbox } from "../agents/sandbox";
import { agentTitle } from "../agents/titles";
import { useMembers } from "../api/queries";
import type { Impact, Permissions, ProjectId, Task } from "../api/types";
import { Caution } from "../components/Caution";
import { Field, FieldRow, Select } from "../components/Field";

/** Who plays a role. What is empty is left to Muster. */
export type Player = { agent: string; model: string; effort: string };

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

type PlayerProps = {
  project: ProjectId;
  label: string;
  /** What naming no agent means. */
  otherwise: string;
  player: Player;
  onChange: (player: Player) => void;
};

export function PlayerFields({ project, label, otherwise, player, onChange }: PlayerProps) {
  const agents = useAgentChoices(project);
  const chosen = agents.find(({ name }) => name === player.agent);
  const isTuned = player.model !== "" || player.effort !== "";
  return (
    <FieldRow>
      <Field label={label}>
        {(id) => (
          <Select
            id={id}
            value={player.agent}
            onChange={(event) => onChange({ agent: event.target.value, model: "", effort: "" })}
          >
            <option value="">{otherwise}</option>
            {agents.map((agent) => (
              <option key={agent.name} value={agent.name}>
                {agentTitle(agent) + (agent.installed ? "" : " (not installed)")}
              </option>
            ))}
            {player.agent && !chosen && <option>{player.agent}</option>}
          </Select>
        )}
      </Field>
      <FieldRow>
        {(isTuned || (player.agent && !chosen?.scripted)) && (
          <>
            <OfferField of="model" choice={player} onChange={(model) => onChange({ ...player, model })} />
            <OfferField of="effort" choice={player} onChange={(effort) => onChange({ ...player, effort })} />
          </>
        )}
      </FieldRow>
    </FieldRow>
  );
}

type CastProps = {
  task: Task;
  player: Player;
  permissions: Permissions | undefined;
  onPlayer: (player: Player) => void;
  onPermissions: (permissions: Permissions | undefined) => void;
};

/** Who plays every role of one run, and what they may do unasked. */
export function CastFields({ task, player, permissions, onPlayer, onPermissions }: CastProps) {
  const members = useMembers(task.project).data ?? [];
  const usual = task.agent ?? (members.find(({ name }) => name === task.owner) ?? members[0])?.agent;
  const whyNoSandbox = useWhyNoSandbox(task.project, player.agent || usual);
  return (
    <>
      <PlayerFields
        project={task.project}
        label="Agent"
        otherwise="Each role's own, else the task's"
        player={player}
        onChange={onPlayer}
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
      {whyNoSandbox && (
        <Caution>
          <b>No sandbox:</b> {whyNoSandbox}. Each agent {UNCONFINED}.
        </Caution>
      )}
    </>
  );
}

const Options = ({ labels }: { labels: Record<string, string> }) =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
