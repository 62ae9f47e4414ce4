import { X } from "lucide-react";
import { useState } from "react";
import { SYSTEM } from "../../api/client";
import { useProjects } from "../../api/queries";
import type { Milestone, ProjectId, SentBack, TaskNumber } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Time } from "../../kit/Time";
import { plural } from "../../lib/format";
import { href } from "../../state/route";
import { costAndTurns } from "../../widgets/usage";
import { useDigest } from "./useNews";
import styles from "./WhileAway.module.css";

/** How many entries each list shows at first, so that the board stays in view. */
const SHOWN = 4;

const MILESTONES: Record<Milestone, string> = {
  merged: "Merged",
  pullRequest: "In a pull request",
  approved: "Approved",
  completed: "Completed",
};

type Line = { project: ProjectId; task?: TaskNumber | null; name: string; about: string; detail?: string };

/** One account of the person's absence, for all projects. An entry from a project other than `project` names it. */
export function WhileAway({ project }: { project: ProjectId }) {
  const { digest, dismissing } = useDigest();
  if (!digest) return null;

  const finished: Line[] = [
    ...digest.goalsDone.map((it) => ({ project: it.project, name: "Goal", about: it.text, detail: "Done" })),
    ...digest.finished.map((it) => ({
      ...it,
      name: `#${it.task}`,
      about: it.title,
      detail: MILESTONES[it.reached],
    })),
  ];
  const sentBack = digest.sentBack.map((it) => ({
    ...it,
    name: `#${it.task}`,
    about: it.title,
    detail: why(it),
  }));
  const waiting = digest.waiting.map((it) => ({
    ...it,
    name: it.step,
    detail: it.frees > 0 ? `Frees ${plural(it.frees, "task")}` : undefined,
  }));

  return (
    <section className={styles.digest} aria-label="While you were away">
      <header>
        <h2>While you were away</h2>
        <Dim>
          since <Time at={digest.since} />
          {digest.usage.turns > 0 && ` · ${costAndTurns(digest.usage)}`}
        </Dim>
        <Button
          variant="quiet"
          size="small"
          aria-label="Put the account away"
          busy={dismissing.isPending}
          onClick={() => dismissing.mutate()}
        >
          <X size={14} />
        </Button>
      </header>
      <div className={styles.lists}>
        <List title="Finished" lines={finished} here={project} />
        <List title="Sent back" lines={sentBack} here={project} />
        <List title="Waits for you" lines={waiting} here={project} />
      </div>
    </section>
  );
}

function why({ by, reason, times }: SentBack) {
  const who = by === SYSTEM ? "Muster" : by;
  return `${times > 1 ? `${times} times, last by` : "By"} ${who}${reason ? `: ${reason}` : ""}`;
}

function List({ title, lines, here }: { title: string; lines: Line[]; here: ProjectId }) {
  const projects = useProjects().data ?? [];
  const [showsAll, setShowsAll] = useState(false);
  if (lines.length === 0) return null;
  const elsewhere = (project: ProjectId) => projects.find(({ id }) => id === project && id !== here)?.name;
  return (
    <div>
      <h3>{title}</h3>
      <ol aria-label={title}>
        {(showsAll ? lines : lines.slice(0, SHOWN)).map(({ project, task, name, about, detail }, index) => (
          <li key={index}>
            <a
              href={task ? href.task({ project, id: task }) : href.needs(project)}
              title={[about, detail].filter(Boolean).join("\n")}
            >
              <span>
                <b>{name}</b> {about}
              </span>
              <small>{[elsewhere(project), detail].filter(Boolean).join(" · ")}</small>
            </a>
          </li>
        ))}
      </ol>
      {!showsAll && lines.length > SHOWN && (
        <Button variant="quiet" size="small" onClick={() => setShowsAll(true)}>
          {lines.length - SHOWN} more
        </Button>
      )}
    </div>
  );
}
