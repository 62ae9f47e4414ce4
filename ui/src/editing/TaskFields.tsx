import { X } from "lucide-react";
import { useBranches, useTasks } from "../api/queries";
import type { ProjectId, TaskNumber } from "../api/types";
import { AttachButton, ChosenFiles } from "../attachments/Attachments";
import type { Files } from "../attachments/useFiles";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Field, Input, Select, TextArea } from "../components/Field";
import { isOpen } from "../task/standing";
import styles from "./TaskFields.module.css";

type WordingProps = {
  title: string;
  description: string;
  files: Files;
  onTitle: (title: string) => void;
  onDescription: (description: string) => void;
};

export function WordingFields({ title, description, files, onTitle, onDescription }: WordingProps) {
  return (
    <div className={styles.wording} {...files.receiver}>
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
      <ButtonRow>
        <AttachButton files={files} />
        <ChosenFiles files={files} />
      </ButtonRow>
    </div>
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

type TargetProps = { project: ProjectId; value: string; except?: string; onChange: (target: string) => void };

export function TargetField({ project, value, except, onChange }: TargetProps) {
  // A target that has been deleted is still what the task names.
  const branches = new Set([...(useBranches(project).data ?? []), value]);
  return (
    <Field label="Merges into">
      {(id) => (
        <Select id={id} value={value} onChange={(event) => onChange(event.target.value)}>
          {[...branches]
            .filter((branch) => branch !== except)
            .map((branch) => (
              <option key={branch}>{branch}</option>
            ))}
        </Select>
      )}
    </Field>
  );
}
