import { memo, useState } from "react";
import { PERSON, SYSTEM } from "../../../api/client";
import { useMembers } from "../../../api/queries";
import type { Message, ProjectId } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Button } from "../../../kit/Button";
import { Dim } from "../../../kit/Dim";
import { Feed } from "../../../kit/Feed";
import { ProblemNote } from "../../../kit/ProblemText";
import { PanelHeading } from "../../../kit/SidePanel";
import { Time } from "../../../kit/Time";
import { href } from "../../../state/route";
import { Avatar } from "../../../widgets/Avatar";
import { displayName } from "../../../widgets/names";
import { AskBox } from "./AskBox";
import { MessageBox } from "./MessageBox";
import styles from "./Messages.module.css";
import { MessageText } from "./MessageText";
import { useMessages } from "./useMessages";

/** All that the person and the members have said to each other. */
export function Conversation({ project }: { project: ProjectId }) {
  const members = useMembers(project).data ?? [];
  const { query, messages } = useMessages(project);
  const [replyingTo, setReplyingTo] = useState<Message>();
  const lead = members.find(({ role }) => role === "lead");
  if (members.length === 0 && messages.length === 0) return null;

  const footer = replyingTo ? (
    <>
      <Quote message={replyingTo} />
      <MessageBox
        key={replyingTo.id}
        project={project}
        address={{ replyTo: replyingTo.id }}
        label={`Reply to ${replyingTo.from}`}
        submitLabel="Reply"
        autoFocus
        onDone={() => setReplyingTo(undefined)}
      />
    </>
  ) : (
    <AskBox project={project} lead={lead} />
  );

  return (
    <div className={styles.conversation}>
      <PanelHeading title="Conversation" />
      <Feed label="Conversation" firstEntry={messages[0]?.id} footer={footer}>
        <ProblemNote error={query.error} />
        {query.hasNextPage && (
          <Button
            variant="quiet"
            size="small"
            busy={query.isFetchingNextPage}
            onClick={() => query.fetchNextPage()}
          >
            Show earlier
          </Button>
        )}
        {query.isSuccess && messages.length === 0 && (
          <Dim>
            {lead
              ? `Give ${lead.name} a goal. It plans the tasks, hands them out, and reports here.`
              : "Messages to and among the members show here. Add a lead to give the team goals."}
          </Dim>
        )}
        {messages.map((message) => (
          <Entry
            key={message.id}
            message={message}
            answers={messages.find(({ id }) => id === message.replyTo)}
            onReply={setReplyingTo}
          />
        ))}
      </Feed>
    </div>
  );
}

type EntryProps = { message: Message; answers: Message | undefined; onReply: (message: Message) => void };

const Entry = memo(function Entry({ message, answers, onReply }: EntryProps) {
  const { project, from, to, task, text } = message;
  if (from === SYSTEM && to !== PERSON) {
    return (
      <div className={styles.notice} title={`Muster told ${to}`}>
        <MessageText project={project} text={text} />
      </div>
    );
  }
  return (
    <div className={styles.message}>
      <Avatar name={from} />
      <div className={styles.about}>
        <b>{displayName(from)}</b>
        {to !== PERSON && <span>to {to}</span>}
        {task !== null && <a href={href.task({ project, id: task })}>#{task}</a>}
        <Time at={message.createdAt} />
        {message.openQuestion && <Badge tone={to === PERSON ? "waiting" : "neutral"}>Asks</Badge>}
        {from !== PERSON && from !== SYSTEM && (
          <button type="button" aria-label={`Reply to ${from}`} onClick={() => onReply(message)}>
            Reply
          </button>
        )}
      </div>
      {answers && <Quote message={answers} />}
      <MessageText project={project} text={text} />
    </div>
  );
});

const Quote = ({ message: { from, text } }: { message: Message }) => (
  <p className={styles.quote} title={text}>
    {displayName(from)}: {text}
  </p>
);
