import { ChevronDown } from "lucide-react";
import { useState } from "react";
import { useOffer } from "../api/queries";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { Field, Input } from "../components/Field";
import { Menu, MenuItem, MenuLabel } from "../components/Menu";
import { ProblemNote } from "../components/ProblemText";
import { Spinner } from "../components/Spinner";
import { capitalised } from "../components/wording";
import styles from "./OfferField.module.css";

type Props = {
  of: "model" | "effort";
  choice: { agent: string; model: string; effort: string };
  onChange: (value: string) => void;
};

/** Anything can be typed. The agent is started, to list what it offers, only when the menu opens. */
export function OfferField({ of, choice, onChange }: Props) {
  const [open, setOpen] = useState(false);
  const offer = useOffer(choice.agent, of === "effort" ? choice.model.trim() : "", open);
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
