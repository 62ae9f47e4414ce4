import type { Member, PermissionsChoice } from "../../api/types";
import { Field, Select } from "../../kit/Field";
import { DEFAULT_PERMISSIONS, PERMISSIONS } from "./permissions";

type Props = {
  value: PermissionsChoice;
  owner: Member | undefined;
  hasSandbox: boolean;
  onChange: (value: PermissionsChoice) => void;
};

/** For a task with no owner, "inherit" means the default permissions, so the two are shown as one option. */
export function PermissionsField({ value, owner, hasSandbox, onChange }: Props) {
  const inForce = value === "inherit" ? (owner?.permissions ?? DEFAULT_PERMISSIONS) : value;
  const choose = (choice: PermissionsChoice) =>
    onChange(!owner && choice === DEFAULT_PERMISSIONS ? "inherit" : choice);
  const limited = !hasSandbox && inForce !== "ask" && "With no sandbox, only edits are allowed unasked.";
  const inherited = owner && value === "inherit" && PERMISSIONS[inForce];
  return (
    <Field label="Permissions" note={limited || inherited}>
      {(id) => (
        <Select
          id={id}
          value={owner ? value : inForce}
          onChange={(event) => choose(event.target.value as PermissionsChoice)}
        >
          {owner && <option value="inherit">As {owner.name}</option>}
          {Object.entries(PERMISSIONS).map(([level, label]) => (
            <option key={level} value={level}>
              {label}
            </option>
          ))}
        </Select>
      )}
    </Field>
  );
}
