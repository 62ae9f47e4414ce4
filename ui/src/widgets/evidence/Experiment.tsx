import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { TaskRef } from "../../api/client";
import { useExperiment } from "../../api/evidence";
import { Unavailable } from "../../kit/States";
import { duration } from "../../lib/format";
import { linesWithSigns, withSigns } from "../../lib/invisible";
import styles from "./Evidence.module.css";

type Props = { task: TaskRef; id: number };

/** The run of the tests that a verdict rests on. It is read only once it is unfolded. */
export function Experiment({ task, id, startsOpen = false }: Props & { startsOpen?: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <button type="button" className={styles.toggle} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Chevron size={12} />
        Experiment
      </button>
      {isOpen && <Run task={task} id={id} />}
    </>
  );
}

function Run({ task, id }: Props) {
  const query = useExperiment(task, id);
  if (!query.data) return <Unavailable query={query} />;
  const { title, command, ending, millis, output } = query.data;
  return (
    <div className={styles.experiment}>
      <p className={styles.detail}>
        {withSigns(title)} · {ending} · {duration(millis)}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: only with the focus in it can keys scroll it. */}
      <pre tabIndex={0}>
        <b>$ {linesWithSigns(command)}</b>
        {`\n${output.trimEnd() || "No output."}`}
      </pre>
    </div>
  );
}
