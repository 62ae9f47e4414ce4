import { X } from "lucide-react";
import { useTasks } from "../api/queries";
import type { ProjectId, TaskNumber } from "../api/types";
import { Button } from "../components/Button";
import { Field, Input, Select, TextArea } from "../components/Field";
import { isOpen } from "../task/standing";
import styles from "./TaskFields.module.css";

type WordingProps = {
  title: string;
  description: string;
  onTitle: (title: string) => void;
  onDescription: (description: string) => void;
};

export function WordingFields({ title, description, onTitle, onDescription }: WordingProps) {
  return (
    <>
      <Input
        className={styles.title}
        aria-label="Title"
        placeholder="What needs doing?"
        value={title}
        onChange={(event) => onTitle(event.target.value)}
      />
      <TextArea
        aria-label="Description"
        placeholder="Details, limits, and how to tell that it is done. Markdown works."
        rows={5}
        value={description}
        onChange={(event) => onDescription(event.target.value)}
      />
    </>
  );
}

type BlockersProps = {
  project: ProjectId;
  /** The task being edited, which can't wait for itself. */
  self?: TaskNumber;
  value: TaskNumber[];
  onChange: (blockers: TaskNumber[]) => void;
};

export function BlockersField({ project, self, value, onChange }: BlockersProps) {
  const tasks = useTasks(project).data ?? [];
  const candidates = tasks.filter((task) => isOpen(task) && task.id !== self && !value.includes(task.id));
  const chips = value.map((blocker) => (
    <Button
      key={blocker}
      size="small"
      aria-label={`Don't wait for #${blocker}`}
      title={tasks.find(({ id }) => id === blocker)?.title}
      onClick={() => onChange(value.filter((other) => other !== blocker))}
    >
      #{blocker} <X size={12} />
    </Button>
  ));
  return (
    <Field label="Waits for" note={chips.length > 0 && <div className={styles.chips}>{chips}</div>}>
      {(id) => (
        <Select
          id={id}
          value=""
          disabled={candidates.length === 0}
          onChange={(event) => onChange([...value, Number(event.target.value)])}
        >
          <option value="">{value.length > 0 ? "Add another…" : "No other task"}</option>
          {candidates.map((task) => (
            <option key={task.id} value={task.id}>
              #{task.id} {task.title}
            </option>
          ))}
        </Select>
      )}
    </Field>
  );
}
