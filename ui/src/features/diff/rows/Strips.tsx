// The thin rows that stand for something which is not shown.

import { ArrowDown, ArrowUp, Check, History } from "lucide-react";
import type { DiffFile } from "../../../api/types";
import { classes } from "../../../lib/classes";
import { plural } from "../../../lib/format";
import { REPEATABLE } from "../../../lib/gestures";
import { distinct } from "../model/decisions";
import type { Edge, Gap, RowOf } from "../model/rows";
import { CONTEXT_STEP } from "../state/useFileViews";
import { useReview } from "../state/useReview";
import styles from "./Strips.module.css";

export function GapStrip({ gap: { count, down, up }, file }: { gap: Gap; file: DiffFile }) {
  const { views } = useReview();
  const open = (edge: Edge | null, lines: number) =>
    edge && views.expand(file.path, [edge.key], () => edge.reach + lines);
  const steps = [
    { edge: down, label: `Show the next ${CONTEXT_STEP} lines`, Icon: ArrowDown },
    { edge: up, label: `Show the previous ${CONTEXT_STEP} lines`, Icon: ArrowUp },
  ];
  return (
    <div className={styles.gap}>
      <span className={styles.steps}>
        {steps.map(
          ({ edge, label, Icon }) =>
            edge &&
            count > CONTEXT_STEP && (
              <button
                key={label}
                {...REPEATABLE}
                type="button"
                aria-label={label}
                title={label}
                onClick={() => open(edge, CONTEXT_STEP)}
              >
                <Icon size={13} />
              </button>
            ),
        )}
      </span>
      <button type="button" className={styles.all} onClick={() => open(down ?? up, count)}>
        Show {plural(count, "line")}
      </button>
    </div>
  );
}

export function FoldedStrip({ file }: { file: DiffFile }) {
  const { views } = useReview();
  return (
    <button
      type="button"
      className={styles.strip}
      aria-expanded={false}
      onClick={() => views.set(file.path, { open: true })}
    >
      <span>This file is generated, so it is folded</span>
      Show
    </button>
  );
}

export function AcceptedStrip({ row: { hunks, shown }, file }: { row: RowOf<"accepted">; file: DiffFile }) {
  const { views, diff } = useReview();
  const [revision, ...others] = new Set(hunks.map((hunk) => hunk.decidedIn));
  const when = others.length > 0 ? " earlier" : ` in revision ${revision}`;
  return (
    <button
      type="button"
      className={styles.strip}
      aria-expanded={shown}
      onClick={() => views.set(file.path, { showAccepted: !shown })}
    >
      <Check size={14} className={styles.good} />
      <span>
        {plural(distinct(hunks).length, "hunk")} that you accepted
        {(others.length > 0 || revision !== diff.revision) && `${when}, unchanged since`}
      </span>
      {shown ? "Hide" : "Show"}
    </button>
  );
}

export function FilteredStrip({ count }: { count: number }) {
  const { filter } = useReview();
  return (
    <button type="button" className={styles.strip} onClick={filter.toggleGaps}>
      <span>The filter leaves out {plural(count, "hunk")} of this file</span>
      Show all
    </button>
  );
}

export function EditedStrip({ row: { hunk, againstBase }, file }: { row: RowOf<"edited">; file: DiffFile }) {
  const { views } = useReview();
  return (
    <button
      type="button"
      className={classes(styles.strip, styles.edited)}
      onClick={() => views.toggleAgainstBase(file.path, hunk.id)}
    >
      <History size={13} />
      <span>
        Edited since you accepted it in revision {hunk.sinceAccepted?.revision}.{" "}
        {againstBase ? "Rejecting" : "Only the edit shows, and rejecting"} it restores that version.
      </span>
      {againstBase ? "Show only the edit" : "Show all of it"}
    </button>
  );
}
