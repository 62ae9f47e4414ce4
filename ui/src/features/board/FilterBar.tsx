import { ChevronDown, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Input } from "../../kit/Field";
import { Kbd } from "../../kit/Kbd";
import { Menu, MenuItem, MenuLabel } from "../../kit/Menu";
import { isComposing } from "../../lib/chord";
import { useHotkeys } from "../../lib/useHotkeys";
import { displayName } from "../../widgets/names";
import { labelsInUse } from "../../widgets/task/labels";
import styles from "./FilterBar.module.css";
import { type Filter, isSet, NO_FILTER, ownerOf } from "./filter";
import { focusFirstCard } from "./selection";

type Props = {
  tasks: Task[];
  filter: Filter;
  onChange: (fields: Partial<Filter>) => void;
  /** Shown while a filter is set, to say how many tasks match. */
  children: ReactNode;
};

export function FilterBar({ tasks, filter, onChange, children }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const owners = [...new Set(tasks.flatMap((task) => ownerOf(task) ?? []))].sort();
  const toggleNeeds = () => onChange({ needs: filter.needs ? "" : "me" });
  const clear = () => onChange(NO_FILTER);
  useHotkeys({ "/": () => field.current?.select(), n: toggleNeeds, Escape: isSet(filter) && clear });

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Escape") {
      onChange({ q: "" });
      event.currentTarget.blur();
    } else if (event.key === "Enter" || event.key === "ArrowDown") focusFirstCard();
    else return;
    event.preventDefault();
  }

  return (
    <search className={styles.bar}>
      <div className={styles.search}>
        <Search size={13} />
        <Input
          ref={field}
          aria-label="Search the board"
          placeholder="Filter tasks and comments"
          value={filter.q}
          onChange={(event) => onChange({ q: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <Kbd chord="/" />
      </div>
      <Choice
        name="Owner"
        options={owners}
        show={displayName}
        value={filter.owner}
        onChange={(owner) => onChange({ owner })}
      />
      <Choice
        name="Label"
        options={labelsInUse(tasks)}
        value={filter.label}
        onChange={(label) => onChange({ label })}
      />
      <Button
        variant="quiet"
        size="small"
        className={filter.needs && styles.set}
        aria-pressed={filter.needs !== ""}
        title="Needs me  N"
        onClick={toggleNeeds}
      >
        Needs me
      </Button>
      <p className={styles.count} aria-live="polite">
        {isSet(filter) && children}
      </p>
      {isSet(filter) && (
        <Button variant="quiet" size="small" keyHint="Escape" onClick={clear}>
          Clear
        </Button>
      )}
    </search>
  );
}

type ChoiceProps = {
  name: string;
  options: string[];
  show?: (option: string) => string;
  value: string;
  onChange: (value: string) => void;
};

function Choice({ name, options, show = String, value, onChange }: ChoiceProps) {
  return (
    <Menu
      align="start"
      trigger={
        <Button variant="quiet" size="small" className={value && styles.set}>
          <span className={styles.choice}>{value ? `${name}: ${show(value)}` : name}</span>
          <ChevronDown size={12} />
        </Button>
      }
    >
      <MenuItem checked={!value} onSelect={() => onChange("")}>
        Any {name.toLowerCase()}
      </MenuItem>
      {options.map((option) => (
        <MenuItem key={option} checked={option === value} onSelect={() => onChange(option)}>
          {show(option)}
        </MenuItem>
      ))}
      {options.length === 0 && <MenuLabel>No task has one yet. Edit a task to set it.</MenuLabel>}
    </Menu>
  );
}
