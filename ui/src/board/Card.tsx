import { memo, useEffect, useRef, useSyncExternalStore } from "react";
import { QuickAction } from "../actions/QuickAction";
import type { Task } from "../api/types";
import { href } from "../app/route";
import { Avatar } from "../components/Avatar";
import { classes } from "../components/classes";
import { LineCounts } from "../components/LineCounts";
import { haltOf, isBusy, isOpen } from "../task/standing";
import { runInCharge } from "../workflows/standing";
import styles from "./Card.module.css";
import { CardStatus } from "./CardStatus";
import { ownerOf } from "./filter";
import { selectedCard } from "./selection";

/** Where there is most to see of the task now. */
export function addressOf(task: Task) {
  const run = runInCharge(task);
  if (run) return href.run({ project: task.project, id: run.id });
  // A turn goes on for a moment after it has completed its task.
  const isAtWork = isBusy(task) && task.status !== "completed";
  return href.task(task, isAtWork || haltOf(task) || task.attention === "plan" ? "log" : "changes");
}

/** `excerpt` is from the comment that a search found it by. */
export const Card = memo(function Card({ task, excerpt }: { task: Task; excerpt?: string }) {
  const link = useRef<HTMLAnchorElement>(null);
  const selected = useSyncExternalStore(selectedCard.subscribe, () => selectedCard.get() === task.uuid);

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
        draggable={false}
        data-card={task.uuid}
        onFocus={() => selectedCard.set(task.uuid)}
      >
        {task.title}
      </a>
      {excerpt && <q className={styles.line}>{excerpt}</q>}
      <Labels task={task} />
      <CardStatus task={task} />
      <QuickAction task={task} selected={selected} />
      <Footer task={task} />
    </article>
  );
});

/** What follows the pointer while a card is dragged. */
export function CardGhost({ task }: { task: Task }) {
  return (
    <div className={classes(styles.card, styles.ghost)} aria-hidden>
      <span className={styles.title}>{task.title}</span>
      <Labels task={task} />
      <Footer task={task} />
    </div>
  );
}

function Labels({ task: { labels } }: { task: Task }) {
  if (labels.length === 0) return null;
  return (
    <ul className={styles.labels} aria-label="Labels">
      {labels.map((label) => (
        <li key={label}>{label}</li>
      ))}
    </ul>
  );
}

function Footer({ task }: { task: Task }) {
  const owner = ownerOf(task);
  return (
    <footer className={styles.footer}>
      <span>#{task.id}</span>
      {task.counts.files > 0 && <LineCounts {...task.counts} />}
      {owner && <Avatar name={owner} />}
    </footer>
  );
}
