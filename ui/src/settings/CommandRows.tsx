import { ArrowUp, X } from "lucide-react";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Input, TextArea } from "../components/Field";
import type { NamedCommand } from "./form";
import styles from "./Settings.module.css";

type Props = {
  noun: string;
  example: NamedCommand;
  rows: NamedCommand[];
  onChange: (rows: NamedCommand[]) => void;
};

/** An ordered table of muster.toml, such as `[checks]`. */
export function CommandRows({ noun, example, rows, onChange }: Props) {
  return (
    <>
      {rows.map((row, index) => {
        const which = `${noun} ${index + 1}`;
        const others = rows.toSpliced(index, 1);
        return (
          <div key={which} className={styles.commandRow}>
            <Input
              aria-label={`Name of ${which}`}
              placeholder={example.name}
              value={row.name}
              autoFocus={!row.name && !row.command}
              onChange={(event) => onChange(rows.with(index, { ...row, name: event.target.value }))}
            />
            <TextArea
              className={styles.code}
              aria-label={`Command of ${which}`}
              placeholder={example.command}
              rows={1}
              spellCheck={false}
              value={row.command}
              onChange={(event) => onChange(rows.with(index, { ...row, command: event.target.value }))}
            />
            <Button
              variant="quiet"
              aria-label={`Move ${which} up`}
              disabled={index === 0}
              onClick={() => onChange(others.toSpliced(index - 1, 0, row))}
            >
              <ArrowUp size={14} />
            </Button>
            <Button variant="quiet" aria-label={`Remove ${which}`} onClick={() => onChange(others)}>
              <X size={14} />
            </Button>
          </div>
        );
      })}
      <ButtonRow>
        <Button size="small" onClick={() => onChange([...rows, { name: "", command: "" }])}>
          Add a {noun}
        </Button>
      </ButtonRow>
    </>
  );
}
