import { memo, useEffect, useRef, useSyncExternalStore } from "react";
import { QuickAction } from "../actions/QuickAction";
import { PERSON } from "../api/client";
import type { Task } from "../api/types";
import { href } from "../app/route";
import { Avatar } from "../components/Avatar";
import { classes } from "../components/classes";
import { LineCounts } from "../components/LineCounts";
import { doerOf, haltOf, isBusy, isOpen } from "../task/standing";
import { runInCharge } from "../workflows/standing";
import styles from "./Card.module.css";
import { CardStatus } from "./CardStatus";
import { selectedCard } from "./selection";

/** Where there is most to see of the task now. */
function addressOf(task: Task) {
  const run = runInCharge(task);
  if (run) return href.run({ project: task.project, id: run.id });
  return href.task(task, isBusy(task) || haltOf(task) || task.attention === "plan" ? "log" : "changes");
}

export const Card = memo(function Card({ task }: { task: Task }) {
  const link = useRef<HTMLAnchorElement>(null);
  const selected = useSyncExternalStore(selectedCard.subscribe, () => selectedCard.get() === task.uuid);
  const doer = doerOf(task) ?? (task.status === "in_progress" ? PERSON : null);

  // A card that moves to another column is a new element. The focus follows it, unless it has gone elsewhere.
  useEffect(() => {
    if (selected && document.activeElement === document.body) link.current?.focus();
  }, [selected]);

  return (
    <article className={classes(styles.card, selected && styles.selected, !isOpen(task) && styles.ended)}>
      <a
        ref={link}
        className={styles.title}
        href={addressOf(task)}
        data-card={task.uuid}
        onFocus={() => selectedCard.set(task.uuid)}
      >
        {task.title}
      </a>
      <CardStatus task={task} />
      <QuickAction task={task} selected={selected} />
      <footer className={styles.footer}>
        <span>#{task.id}</span>
        {task.counts.files > 0 && <LineCounts {...task.counts} />}
        {doer && <Avatar name={doer} />}
      </footer>
    </article>
  );
});
