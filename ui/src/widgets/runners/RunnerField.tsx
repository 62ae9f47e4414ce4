import { useRunners } from "../../api/runners";
import type { Member } from "../../api/types";
import { Field, Select } from "../../kit/Field";
import { addressOf, LOCAL } from "./place";

type Props = { value: string; owner?: Member; onChange: (value: string) => void };

/** Absent until there is a runner. With no owner, the empty choice means this machine. */
export function RunnerField({ value, owner, onChange }: Props) {
  const runners = useRunners().data;
  if (!runners) return null;
  // A draft can outlive the runner that it names.
  const isGone = value !== "" && value !== LOCAL && runners.every(({ name }) => name !== value);
  if (runners.length === 0 && !isGone) return null;
  return (
    <Field label="Runs on">
      {(id) => (
        <Select
          id={id}
          value={!owner && value === LOCAL ? "" : value}
          onChange={(event) => onChange(event.target.value)}
        >
          {owner && (
            <option value="">
              As {owner.name} · {owner.runner ?? "this machine"}
            </option>
          )}
          <option value={owner ? LOCAL : ""}>This machine</option>
          {runners.map(({ name, target }) => (
            <option key={name} value={name}>
              {name} · {addressOf(target)}
            </option>
          ))}
          {isGone && <option value={value}>{value} (removed)</option>}
        </Select>
      )}
    </Field>
  );
}
