import { useDraggable, useDroppable } from "@dnd-kit/core";
import { ChevronRight } from "lucide-react";
import { Fragment, memo, type ReactNode, useEffect, useRef, useState } from "react";
import type { Column, Task } from "../../api/types";
import { classes } from "../../lib/classes";
import { COLUMNS } from "../../widgets/task/status";
import styles from "./Board.module.css";
import { Card } from "./Card";
import type { Drag } from "./DragAndDrop";
import type { Matches } from "./filter";
import { accepts, moveTo } from "./moves";
import { selectedCard } from "./selection";

const PAGE = 30;

type Props = {
  column: Column;
  tasks: Task[];
  /** Finished tasks, grouped by how they ended: "merged", "closed" or "deleted". */
  ended?: Record<string, Task[]>;
  excerpts: Matches["excerpts"];
  filtered: boolean;
  drag: Drag | undefined;
};

export function BoardColumn({ column, tasks, ended = {}, excerpts, filtered, drag }: Props) {
  const { title, tone } = COLUMNS[column];
  const { setNodeRef } = useDroppable({ id: column });
  const folds = Object.entries(ended).filter(([, over]) => over.length > 0);
  const move = drag && moveTo(drag.task, column);
  const place = drag?.place?.column === column ? drag.place : undefined;
  const gap = place && !move && <div className={styles.gap} ref={reveal} />;

  return (
    <section
      ref={setNodeRef}
      className={classes(styles.column, tasks.length + folds.length === 0 && styles.vacant)}
      aria-label={title}
      data-drop={drag && dropState(column, drag)}
    >
      <h2 className={styles.heading} data-tone={tone}>
        {title} <span className={styles.count}>{tasks.length}</span>
      </h2>
      {move && <p className={styles.meaning}>{move.label}</p>}
      <div className={styles.cards}>
        <Paged tasks={tasks}>
          {(task) => (
            <>
              {place?.before === task.id && gap}
              <MovableCard task={task} excerpt={excerpts.get(task.id)} held={task === drag?.task} />
            </>
          )}
        </Paged>
        {place?.before === undefined && gap}
        {folds.map(([ending, over]) => (
          <Fold key={`${ending} ${filtered}`} label={`${over.length} ${ending}`} startsOpen={filtered}>
            <Paged tasks={over.toSorted((a, b) => b.updatedAt - a.updatedAt)}>
              {(task) => <Card task={task} excerpt={excerpts.get(task.id)} />}
            </Paged>
          </Fold>
        ))}
      </div>
    </section>
  );
}

/** How the column is styled while a card is held. The card's own column gets no style. */
function dropState(column: Column, { task, place }: Drag) {
  if (column === task.column) return undefined;
  if (!accepts(column, task)) return "refused";
  return place?.column === column ? "over" : "open";
}

const reveal = (gap: HTMLElement | null) => void gap?.scrollIntoView({ block: "nearest" });

type MovableProps = { task: Task; excerpt: string | undefined; held: boolean };

const MovableCard = memo(function MovableCard({ task, excerpt, held }: MovableProps) {
  const { setNodeRef, listeners } = useDraggable({ id: task.uuid });
  return (
    <div ref={setNodeRef} className={classes(held && styles.held)} {...listeners}>
      <Card task={task} excerpt={excerpt} />
    </div>
  );
});

/** Renders a long list a page at a time, as it is scrolled. The first page reaches past the selected card. */
function Paged({ tasks, children }: { tasks: Task[]; children: (task: Task) => ReactNode }) {
  const [shown, setShown] = useState(
    () => PAGE + 1 + tasks.findIndex(({ uuid }) => uuid === selectedCard.getState().uuid),
  );
  const more = useRef<HTMLButtonElement>(null);
  const hasMore = shown < tasks.length;

  useEffect(() => {
    if (!hasMore || !more.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setShown(shown + PAGE),
      { root: more.current.parentElement, rootMargin: "600px" },
    );
    observer.observe(more.current);
    return () => observer.disconnect();
  }, [hasMore, shown]);

  return (
    <>
      {tasks.slice(0, shown).map((task) => (
        <Fragment key={task.id}>{children(task)}</Fragment>
      ))}
      {hasMore && (
        <button ref={more} type="button" className={styles.fold} onClick={() => setShown(shown + PAGE)}>
          {tasks.length - shown} more
        </button>
      )}
    </>
  );
}

/** A line that unfolds to show finished tasks. */
function Fold({ label, startsOpen, children }: { label: string; startsOpen: boolean; children: ReactNode }) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <>
      <button type="button" className={styles.fold} aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight size={12} />
        {label}
      </button>
      {open && children}
    </>
  );
}
