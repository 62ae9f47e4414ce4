import { ArrowUp, FolderTree, X } from "lucide-react";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Field, FieldRow, Input, TextArea } from "../../kit/Field";
import type { NamedCommand } from "./form";
import styles from "./Settings.module.css";

type Props = {
  noun: string;
  example: NamedCommand;
  rows: NamedCommand[];
  /** Whether a row can be given paths and a folder. */
  hasScopes?: boolean;
  onChange: (rows: NamedCommand[]) => void;
};

/** An ordered table of muster.toml, such as `[checks]`. */
export function CommandRows({ noun, example, rows, hasScopes, onChange }: Props) {
  return (
    <>
      {rows.map((row, index) => {
        const which = `${noun} ${index + 1}`;
        const others = rows.toSpliced(index, 1);
        return (
          <div key={which} className={styles.commandRow} data-has-scopes={hasScopes}>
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
            {hasScopes && (
              <Button
                variant="quiet"
                aria-label={`Give ${which} paths or a folder`}
                title="Give it paths or a folder"
                disabled={Boolean(row.scope)}
                onClick={() => onChange(rows.with(index, { ...row, scope: { paths: "", dir: "" } }))}
              >
                <FolderTree size={14} />
              </Button>
            )}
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
            {row.scope && (
              <ScopeFields
                scope={row.scope}
                onChange={(scope) => onChange(rows.with(index, { ...row, scope }))}
              />
            )}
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

type Scope = NonNullable<NamedCommand["scope"]>;

function ScopeFields({ scope, onChange }: { scope: Scope; onChange: (scope: Scope) => void }) {
  return (
    <div className={styles.scope}>
      <FieldRow>
        <Field label="Paths" note="One a line, from the root. It is skipped unless one changes.">
          {(id) => (
            <TextArea
              id={id}
              className={styles.code}
              rows={1}
              spellCheck={false}
              value={scope.paths}
              onChange={(event) => onChange({ ...scope, paths: event.target.value })}
            />
          )}
        </Field>
        <Field label="Folder" note="Where it runs.">
          {(id) => (
            <Input
              id={id}
              className={styles.code}
              value={scope.dir}
              onChange={(event) => onChange({ ...scope, dir: event.target.value })}
            />
          )}
        </Field>
      </FieldRow>
    </div>
  );
}
