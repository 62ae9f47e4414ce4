// What an agent in the sandbox may reach, as fields of a form.

import { Field, TextArea } from "../../kit/Field";
import { linesOf } from "../../lib/lines";

const FIELDS = [
  {
    name: "writable",
    label: "Writable folders",
    note: "Where it keeps its own state. Absolute paths, one a line.",
  },
  { name: "readable", label: "Readable paths", note: "Its settings, and any other files of its own." },
  {
    name: "env",
    label: "Secret variables",
    note: "The names of those that it needs, such as its provider's key.",
  },
] as const;

export const NO_ACCESS = { writable: "", readable: "", env: "" };

type Access = typeof NO_ACCESS;

/** The fields' text as the engine takes it. */
export const listsOf = ({ writable, readable, env }: Access) => ({
  writable: linesOf(writable),
  readable: linesOf(readable),
  env: linesOf(env),
});

type Props = { values: Access; disabled?: boolean; onChange: (fields: Partial<Access>) => void };

export function AccessFields({ values, disabled, onChange }: Props) {
  return FIELDS.map(({ name, label, note }) => (
    <Field key={name} label={label} note={note}>
      {(id) => (
        <TextArea
          id={id}
          rows={1}
          disabled={disabled}
          spellCheck={false}
          value={values[name]}
          onChange={(event) => onChange({ [name]: event.target.value })}
        />
      )}
    </Field>
  ));
}
