import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Column, Task } from "../api/types";
import { classes } from "../components/classes";
import { COLUMNS, isOpen } from "../task/standing";
import styles from "./Board.module.css";
import { Card } from "./Card";
import { useCardKeys } from "./selection";

const FOLD_PAGE = 50;

export function Board({ tasks, deleted }: { tasks: Task[]; deleted: Task[] }) {
  const board = useCardKeys();
  const folds: Partial<Record<Column, Record<string, Task[]>>> = {
    todo: { deleted },
    approved: {
      merged: tasks.filter((task) => task.mergedCommit),
      closed: tasks.filter((task) => task.closed),
    },
  };

  return (
    <div className={styles.board} ref={board}>
      {Object.entries(COLUMNS).map(([column, { title, tone }]) => {
        const cards = tasks.filter((task) => task.column === column && isOpen(task));
        const folded = Object.entries(folds[column as Column] ?? {}).filter(([, ended]) => ended.length > 0);
        return (
          <section
            key={column}
            className={classes(styles.column, cards.length + folded.length === 0 && styles.vacant)}
            aria-label={title}
          >
            <h2 className={styles.heading} data-tone={tone}>
              {title} <span className={styles.count}>{cards.length}</span>
            </h2>
            <div className={styles.cards}>
              {cards.map((task) => (
                <Card key={task.id} task={task} />
              ))}
              {folded.map(([ending, ended]) => (
                <Fold key={ending} ending={ending} tasks={ended} />
              ))}
            </div>
          </section>
        );
      })}
    </div>
  );
}

/** Tasks that are over, newest first, behind one line. */
function Fold({ ending, tasks }: { ending: string; tasks: Task[] }) {
  const [shown, setShown] = useState(0);
  return (
    <>
      <button
        type="button"
        className={styles.fold}
        aria-expanded={shown > 0}
        onClick={() => setShown(shown ? 0 : FOLD_PAGE)}
      >
        <ChevronRight size={12} />
        {tasks.length} {ending}
      </button>
      {tasks
        .toSorted((a, b) => b.updatedAt - a.updatedAt)
        .slice(0, shown)
        .map((task) => (
          <Card key={task.id} task={task} />
        ))}
      {shown > 0 && shown < tasks.length && (
        <button type="button" className={styles.fold} onClick={() => setShown(shown + FOLD_PAGE)}>
          Show older
        </button>
      )}
    </>
  );
}
