import { ChevronDown, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { useOutline } from "../../api/outline";
import type { ProjectId, TaskBrief } from "../../api/types";
import { Button } from "../../kit/Button";
import { Input } from "../../kit/Field";
import { Kbd } from "../../kit/Kbd";
import { Menu, MenuItem, MenuLabel } from "../../kit/Menu";
import { isComposing } from "../../lib/chord";
import { useHotkeys } from "../../lib/useHotkeys";
import { displayName } from "../../widgets/names";
import { labelsInUse } from "../../widgets/task/labels";
import { isOnTheBoard } from "../../widgets/task/status";
import styles from "./FilterBar.module.css";
import { type Filter, isSet, NO_FILTER, ownerOfBrief } from "./filter";
import { focusFirstCard } from "./selection";

type Props = {
  project: ProjectId;
  filter: Filter;
  onChange: (fields: Partial<Filter>) => void;
  /** Shown while a filter is set, to say how many tasks match. */
  children: ReactNode;
};

export function FilterBar({ project, filter, onChange, children }: Props) {
  const field = useRef<HTMLInputElement>(null);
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
        project={project}
        optionsIn={ownersInUse}
        show={displayName}
        value={filter.owner}
        onChange={(owner) => onChange({ owner })}
      />
      <Choice
        name="Label"
        project={project}
        optionsIn={labelsInUse}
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

const ownersInUse = (tasks: TaskBrief[]) =>
  [...new Set(tasks.filter(isOnTheBoard).flatMap((task) => ownerOfBrief(task) ?? []))].sort();

type ChoiceProps = {
  name: string;
  project: ProjectId;
  optionsIn: (tasks: TaskBrief[]) => string[];
  show?: (option: string) => string;
  value: string;
  onChange: (value: string) => void;
};

function Choice(props: ChoiceProps) {
  const { name, show = String, value, onChange } = props;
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
      <Options {...props} />
    </Menu>
  );
}

/** Mounted only while the menu is open, since it reads all the project's tasks. */
function Options({ project, optionsIn, show = String, value, onChange }: ChoiceProps) {
  const { data: tasks, error } = useOutline(project);
  if (!tasks) return <MenuLabel>{error ? "The tasks could not be read." : "Loading…"}</MenuLabel>;
  const options = optionsIn(tasks);
  if (options.length === 0) return <MenuLabel>No task has one yet. Edit a task to set it.</MenuLabel>;
  return options.map((option) => (
    <MenuItem key={option} checked={option === value} onSelect={() => onChange(option)}>
      {show(option)}
    </MenuItem>
  ));
}
