import { useMemo } from "react";
import { useBrief } from "../../../api/outline";
import { useMembers } from "../../../api/queries";
import { numberIn } from "../../../api/search";
import type { ProjectId } from "../../../api/types";
import { Markdown } from "../../../kit/Markdown";
import { href } from "../../../state/route";
import { isOnTheBoard } from "../../../widgets/task/status";
import styles from "./Messages.module.css";
import { MENTION } from "./mentions";

/** Markdown in which the project's tasks and members are links. */
export function MessageText({ project, text }: { project: ProjectId; text: string }) {
  const marks = useMemo(
    () => ({ pattern: MENTION, render: (word: string) => <Mention project={project} word={word} /> }),
    [project],
  );
  return <Markdown text={text} marks={marks} />;
}

function Mention({ project, word }: { project: ProjectId; word: string }) {
  const id = numberIn(word);
  const brief = useBrief(id ? { project, id } : undefined);
  const task = brief && isOnTheBoard(brief) ? brief : undefined;
  const member = useMembers(project).data?.find(
    ({ name }) => word.toLowerCase() === `@${name.toLowerCase()}`,
  );
  const to = task ? href.task({ project, id: task.id }) : member && href.desk(project, member.name);
  if (!to) return word;
  return (
    <a className={styles.mention} href={to} title={task?.title ?? member?.role}>
      {word}
    </a>
  );
}
