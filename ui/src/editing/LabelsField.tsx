import { useState } from "react";
import { useTasks } from "../api/queries";
import type { ProjectId } from "../api/types";
import { useCompletions } from "../components/Completions";
import { Field, Input } from "../components/Field";
import { isComposing } from "../keys/chord";
import { completeLabels, labelsInUse, parseLabels } from "./labels";
import styles from "./TaskFields.module.css";

const EXAMPLES = 5;

type Props = { project: ProjectId; initial?: string[]; onChange: (labels: string[]) => void };

export function LabelsField({ project, initial = [], onChange }: Props) {
  const [text, setText] = useState(initial.join(", "));
  const [focused, setFocused] = useState(false);
  const known = labelsInUse(useTasks(project).data ?? []);
  const completions = useCompletions(text, focused ? completeLabels(text, known) : [], change);

  function change(next: string) {
    setText(next);
    onChange(parseLabels(next));
  }

  return (
    <Field label="Labels">
      {(id) => (
        <div className={styles.completed}>
          {completions.list}
          <Input
            {...completions.field}
            id={id}
            placeholder={`With commas between them, such as ${known.slice(0, EXAMPLES).join(", ") || "bug, docs"}`}
            value={text}
            onChange={(event) => change(event.target.value)}
            onKeyDown={(event) => isComposing(event.nativeEvent) || completions.takes(event)}
            onFocus={() => setFocused(true)}
            onBlur={() => setFocused(false)}
          />
        </div>
      )}
    </Field>
  );
}
