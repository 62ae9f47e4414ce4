import type { LogEntry } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { Time } from "../../kit/Time";
import { Avatar } from "../../widgets/Avatar";
import { displayName } from "../../widgets/names";
import { describeSpeech } from "../../widgets/speech";
import styles from "./Entry.module.css";

type Props = { entry: Extract<LogEntry, { kind: "said" }>; at: number; isQueued: boolean };

/** Something said to the agent or by it. `isQueued` means that the agent has yet to read it. */
export function Said({ entry: { from, to, speech, text, incoming }, at, isQueued }: Props) {
  return (
    <article className={styles.said} data-incoming={incoming}>
      <header>
        <Avatar name={from} />
        <span>
          <b>{displayName(from)}</b> {describeSpeech(speech, to)}
        </span>
        <Dim>
          <Time at={at} />
        </Dim>
        {isQueued && <Badge>Queued</Badge>}
      </header>
      {text && speech !== "dismissal" && <Markdown text={text} />}
    </article>
  );
}
