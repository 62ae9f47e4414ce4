import { useState } from "react";
import { useOutline } from "../../api/outline";
import type { ProjectId } from "../../api/types";
import { useCompletions } from "../../kit/Completions";
import { Field, Input } from "../../kit/Field";
import { isComposing } from "../../lib/chord";
import { completeLabels, labelsInUse, parseLabels } from "../../widgets/task/labels";
import styles from "./TaskFields.module.css";

const EXAMPLES = 5;

type Props = { project: ProjectId; value: string[]; onChange: (labels: string[]) => void };

export function LabelsField({ project, value, onChange }: Props) {
  const [written, setText] = useState("");
  // What was written stays, commas and all, for as long as it spells these labels.
  const text = parseLabels(written).join() === value.join() ? written : value.join(", ");
  const [focused, setFocused] = useState(false);
  const known = labelsInUse(useOutline(project).data ?? []);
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
            onKeyDown={(event) => isComposing(event.nativeEvent) || completions.handleKey(event)}
            onFocus={() => setFocused(true)}
            onBlur={() => setFocused(false)}
          />
        </div>
      )}
    </Field>
  );
}
