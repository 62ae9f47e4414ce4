import { X } from "lucide-react";
import type { Agent } from "../../api/types";
import { Button } from "../../kit/Button";
import { Field, Select } from "../../kit/Field";
import { ModelOptionField } from "../../widgets/agents/ModelOptionField";
import { agentTitle } from "../../widgets/agents/titles";
import styles from "./WorkerRow.module.css";

export type Worker = { agent: string; model: string; effort: string };

type Props = {
  number: number;
  agents: Agent[];
  value: Worker;
  onChange: (worker: Worker) => void;
  onRemove?: () => void;
};

/** The agent, model and effort of one attempt. */
export function WorkerRow({ number, agents, value, onChange, onRemove }: Props) {
  const isScripted = agents.some(({ name, scripted }) => name === value.agent && scripted);
  return (
    <div className={styles.row}>
      <Field label={`Attempt ${number}`}>
        {(id) => (
          <Select
            id={id}
            value={value.agent}
            onChange={(event) => onChange({ agent: event.target.value, model: "", effort: "" })}
          >
            {agents.every(({ name }) => name !== value.agent) && (
              <option value={value.agent}>Choose an agent</option>
            )}
            {agents.map((agent) => (
              <option key={agent.name} value={agent.name}>
                {agentTitle(agent)}
              </option>
            ))}
          </Select>
        )}
      </Field>
      {value.agent && !isScripted && (
        <>
          <ModelOptionField of="model" choice={value} onChange={(model) => onChange({ ...value, model })} />
          <ModelOptionField
            of="effort"
            choice={value}
            onChange={(effort) => onChange({ ...value, effort })}
          />
        </>
      )}
      <Button variant="quiet" aria-label={`Remove attempt ${number}`} disabled={!onRemove} onClick={onRemove}>
        <X size={14} />
      </Button>
    </div>
  );
}
