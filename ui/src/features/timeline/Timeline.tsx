import { useState } from "react";
import { api, SYSTEM } from "../../api/client";
import { useTimeline } from "../../api/queries";
import type { Event, TaskDetail } from "../../api/types";
import { Button } from "../../kit/Button";
import { Feed } from "../../kit/Feed";
import { Unavailable } from "../../kit/States";
import { Time } from "../../kit/Time";
import { capitalised } from "../../lib/format";
import { TASK_COMMENT_KEY } from "../../state/draftKeys";
import { href } from "../../state/route";
import { Composer } from "../../widgets/Composer";
import { displayName } from "../../widgets/names";
import { Thread } from "../../widgets/threads/Thread";
import { condense } from "./condense";
import { narrate } from "./narration";
import styles from "./Timeline.module.css";

export function Timeline({ task }: { task: TaskDetail }) {
  const timeline = useTimeline(task);
  const [showsAll, setShowsAll] = useState(false);
  if (!timeline.data) return <Unavailable query={timeline} />;

  const all = timeline.data.filter(({ what, actor }) => narrate(what, actor));
  const condensed = condense(all);
  const events = (showsAll ? all : condensed).map((event) => ({
    at: event.at,
    entry: <EventLine key={`event ${event.seq}`} task={task} event={event} />,
  }));
  const threads = task.comments
    .filter((comment) => comment.replyTo === null)
    .map((root) => ({
      at: root.createdAt,
      entry: (
        <li key={`thread ${root.id}`} className={styles.thread}>
          <Thread task={task} root={root} />
        </li>
      ),
    }));

  return (
    <Feed
      label="Timeline"
      footer={
        task.status !== "deleted" && (
          <Composer
            task={task}
            draftKey={TASK_COMMENT_KEY}
            label="Comment on the task"
            submitLabel="Comment"
            onSubmit={(text) => api.comment(task, { text })}
          />
        )
      }
    >
      {condensed.length < all.length && (
        <p className={styles.choice}>
          <Button
            variant="quiet"
            size="small"
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll ? "Show fewer events" : `Show all ${all.length} events`}
          </Button>
        </p>
      )}
      <ol className={styles.timeline}>
        {[...events, ...threads].sort((a, b) => a.at - b.at).map(({ entry }) => entry)}
      </ol>
    </Feed>
  );
}

function EventLine({ task, event: { actor, at, what } }: { task: TaskDetail; event: Event }) {
  const narration = narrate(what, actor);
  if (!narration) return null;
  const { did, detail, tone, impersonal } = narration;
  return (
    <li className={styles.event} data-tone={tone}>
      <p>
        {!impersonal && <b>{actor === SYSTEM ? "Muster" : displayName(actor)} </b>}
        {impersonal ? capitalised(did) : did}
        {what.kind === "turnStarted" && <a href={href.turn(task, what.turn)}>Show in the log</a>}
        {(what.kind === "workflowStarted" || what.kind === "workflowEnded") && (
          <a href={href.run({ project: task.project, id: what.run })}>Show the run</a>
        )}
        {detail && <span className={styles.detail}>{detail}</span>}
      </p>
      <Time className={styles.time} at={at} />
    </li>
  );
}
