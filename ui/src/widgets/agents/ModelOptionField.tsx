import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { useModelOptions } from "../../api/queries";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Field, Input } from "../../kit/Field";
import { Menu, MenuItem, MenuLabel } from "../../kit/Menu";
import { ProblemNote } from "../../kit/ProblemText";
import { Spinner } from "../../kit/Spinner";
import { capitalised } from "../../lib/format";
import styles from "./ModelOptionField.module.css";

type Props = {
  of: "model" | "effort";
  choice: { agent: string; model: string; effort: string };
  onChange: (value: string) => void;
};

/**
 * A field for an agent's model or effort. Any text can be typed. Listing the options starts the agent, so that
 * waits until the menu opens.
 */
export function ModelOptionField({ of, choice, onChange }: Props) {
  const [open, setOpen] = useState(false);
  const offer = useModelOptions(choice.agent, of === "effort" ? choice.model.trim() : "", open);
  const options = offer.data?.[`${of}s`];
  const value = choice[of];
  return (
    <Field label={capitalised(of)}>
      {(id) => (
        <div className={styles.picker}>
          <Input
            id={id}
            placeholder="Default"
            value={value}
            onChange={(event) => onChange(event.target.value)}
          />
          <Menu
            onOpenChange={setOpen}
            trigger={
              <Button variant="quiet" size="small" aria-label={`List the agent's ${of}s`}>
                <ChevronDown size={14} />
              </Button>
            }
          >
            <MenuItem checked={!value} onSelect={() => onChange("")}>
              The agent's default
            </MenuItem>
            {options?.map(({ id, name, default: isDefault }) => (
              <MenuItem key={id} checked={id === value} onSelect={() => onChange(id)}>
                {name} {isDefault && <Dim>default</Dim>}
              </MenuItem>
            ))}
            {offer.isFetching && (
              <MenuLabel>
                <Spinner /> Asking the agent…
              </MenuLabel>
            )}
            {options?.length === 0 && <MenuLabel>This agent lists no {of}s.</MenuLabel>}
            <ProblemNote error={offer.error} />
          </Menu>
        </div>
      )}
    </Field>
  );
}
