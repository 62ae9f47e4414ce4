import { memo, useEffect, useRef } from "react";
import { useStore } from "zustand";
import type { Task } from "../../api/types";
import { LineCounts } from "../../kit/LineCounts";
import { classes } from "../../lib/classes";
import { href } from "../../state/route";
import { Avatar } from "../../widgets/Avatar";
import { awaitsPick } from "../../widgets/task/attempts";
import { linesToRead } from "../../widgets/task/linesToRead";
import { isBusy, isOpen, stopReasonOf } from "../../widgets/task/status";
import { activeRunOf } from "../../widgets/workflows/status";
import styles from "./Card.module.css";
import { RunnerName } from "./CardRunner";
import { CardStatus } from "./CardStatus";
import { useCardActions } from "./cardActions";
import { ownerOf } from "./filter";
import { selectCard, selectedCard } from "./selection";

/** The page that a card opens: its attempts, the active workflow run, the agent's log, or the changes. */
export function addressOf(task: Task) {
  if (awaitsPick(task)) return href.attempts(task);
  const run = activeRunOf(task);
  if (run) return href.run({ project: task.project, id: run.id });
  // A turn goes on for a moment after it has completed its task.
  const isAtWork = isBusy(task) && task.status !== "completed";
  return href.task(task, isAtWork || stopReasonOf(task) || task.attention === "plan" ? "log" : "changes");
}

/** `excerpt` is from the comment that matched the search. */
export const Card = memo(function Card({ task, excerpt }: { task: Task; excerpt?: string }) {
  const { QuickAction } = useCardActions();
  const link = useRef<HTMLAnchorElement>(null);
  const selected = useStore(selectedCard, ({ uuid }) => uuid === task.uuid);

  // A card that moves to another column is a new element, so it takes the focus back, unless something else has
  // it.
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
        data-number={task.id}
        onFocus={() => selectCard(task.uuid)}
      >
        {task.title}
      </a>
      {excerpt && <q className={styles.line}>{excerpt}</q>}
      <Labels task={task} />
      <CardStatus task={task} />
      <ToRead task={task} />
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

function ToRead({ task }: { task: Task }) {
  const { counts } = task;
  if (task.linesToRead == null || !isOpen(task) || counts.unread === 0 || awaitsPick(task)) return null;
  return <p className={styles.line}>{linesToRead(task.linesToRead, counts.additions + counts.deletions)}</p>;
}

function Footer({ task }: { task: Task }) {
  // Until a pick, the owner and the counts are only the first attempt's.
  const isSettled = !awaitsPick(task);
  const owner = isSettled && ownerOf(task);
  return (
    <footer className={styles.footer}>
      <span>#{task.id}</span>
      {isSettled && task.counts.files > 0 && <LineCounts {...task.counts} />}
      {isSettled && isOpen(task) && task.runner && <RunnerName name={task.runner} />}
      {owner && <Avatar name={owner} />}
    </footer>
  );
}
