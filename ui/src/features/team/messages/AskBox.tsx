import { useRef } from "react";
import { api } from "../../../api/client";
import type { Member, ProjectId } from "../../../api/types";
import { Checkbox } from "../../../kit/Field";
import { useHotkeys } from "../../../lib/useHotkeys";
import { usePreference } from "../../../state/preferences";
import { useTyped } from "../../../state/typed";
import { TextComposer } from "../../../widgets/Composer";
import { useMentions } from "./MessageBox";
import styles from "./Messages.module.css";
import { addresseeOf } from "./mentions";

/** Text that opens with `@name` is a message to that member. Any other is a goal for the lead. */
export function AskBox({ project, lead }: { project: ProjectId; lead: Member | undefined }) {
  const box = useRef<HTMLDivElement>(null);
  const [text, setText] = useTyped(`ask.${project}`);
  const [planFirst, setPlanFirst] = usePreference("planFirst");
  const planOnly = planFirst !== "no";
  const to = addresseeOf(text);
  const isGoal = lead !== undefined && to === undefined;
  useHotkeys({ a: () => box.current?.querySelector("textarea")?.focus() });

  return (
    <div ref={box}>
      <TextComposer
        text={text}
        setText={setText}
        label={lead ? "Ask the lead" : "Message"}
        placeholder={lead ? "Ask the lead for a goal, or @ a member to send a message…" : "@ a member…"}
        submitLabel={isGoal ? "Ask" : "Send"}
        complete={useMentions(project, text)}
        onSubmit={(text) =>
          isGoal ? api.ask(project, { text, planOnly }) : api.sendMessage(project, { to, text })
        }
      >
        <div className={styles.option}>
          {isGoal && (
            <Checkbox checked={planOnly} onChange={(event) => setPlanFirst(event.target.checked ? "" : "no")}>
              Show me the plan first
            </Checkbox>
          )}
          {to && `A message to ${to}`}
        </div>
      </TextComposer>
    </div>
  );
}
