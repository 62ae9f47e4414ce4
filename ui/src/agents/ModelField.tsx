import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { useModels } from "../api/queries";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { Field, Input } from "../components/Field";
import { Menu, MenuItem, MenuLabel } from "../components/Menu";
import { ProblemNote } from "../components/ProblemText";
import { Spinner } from "../components/Spinner";
import styles from "./ModelField.module.css";

type Props = { agent: string; model: string; onChange: (model: string) => void };

/** Any model can be typed. The agent is started, to list its own, only when the menu opens. */
export function ModelField({ agent, model, onChange }: Props) {
  const [open, setOpen] = useState(false);
  const models = useModels(agent, open);
  return (
    <Field label="Model">
      {(id) => (
        <div className={styles.picker}>
          <Input
            id={id}
            placeholder="The agent's default"
            value={model}
            onChange={(event) => onChange(event.target.value)}
          />
          <Menu
            onOpenChange={setOpen}
            trigger={
              <Button variant="quiet" size="small" aria-label="List the agent's models">
                <ChevronDown size={14} />
              </Button>
            }
          >
            <MenuItem checked={!model} onSelect={() => onChange("")}>
              The agent's default
            </MenuItem>
            {models.data?.map(({ id, name, default: isDefault }) => (
              <MenuItem key={id} checked={id === model} onSelect={() => onChange(id)}>
                {name} {isDefault && <Dim>default</Dim>}
              </MenuItem>
            ))}
            {models.isFetching && (
              <MenuLabel>
                <Spinner /> Asking the agent…
              </MenuLabel>
            )}
            {models.data?.length === 0 && <MenuLabel>This agent lists no models.</MenuLabel>}
            <ProblemNote error={models.error} />
          </Menu>
        </div>
      )}
    </Field>
  );
}
