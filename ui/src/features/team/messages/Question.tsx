import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../../api/client";
import type { Message } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { MessageBox } from "./MessageBox";
import styles from "./Messages.module.css";
import { MessageText } from "./MessageText";

/** A question to the person, with the field that answers it. */
export function Question({ question, context }: { question: Message; context?: ReactNode }) {
  const { id, project, from, text } = question;
  const dismissing = useMutation({ mutationFn: () => api.dismissQuestion(question) });
  return (
    <div className={styles.question}>
      <p>
        <b>{from}</b> asks{context}
      </p>
      <MessageText project={project} text={text} />
      <MessageBox project={project} address={{ replyTo: id }} label={`Answer ${from}`} submitLabel="Answer">
        <Button variant="quiet" size="small" busy={dismissing.isPending} onClick={() => dismissing.mutate()}>
          Dismiss
        </Button>
      </MessageBox>
    </div>
  );
}
