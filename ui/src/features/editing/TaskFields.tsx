import { X } from "lucide-react";
import { useOutline } from "../../api/outline";
import { useBranches } from "../../api/queries";
import type { ProjectId, TaskNumber } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Field, Input, Select, TextArea } from "../../kit/Field";
import { AttachButton, ChosenFiles } from "../../widgets/attachments/Attachments";
import type { Files } from "../../widgets/attachments/useFiles";
import { isInAColumn } from "../../widgets/task/status";
import styles from "./TaskFields.module.css";

type TitleAndDescriptionProps = {
  title: string;
  description: string;
  files: Files;
  onTitle: (title: string) => void;
  onDescription: (description: string) => void;
};

export function TitleAndDescription({
  title,
  description,
  files,
  onTitle,
  onDescription,
}: TitleAndDescriptionProps) {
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
  const tasks = useOutline(project).data ?? [];
  const candidates = tasks
    .filter((task) => isInAColumn(task) && task.id !== self && !value.includes(task.id))
    .sort((a, b) => a.id - b.id);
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
  // Includes the task's current target, even if that branch has been deleted.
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
