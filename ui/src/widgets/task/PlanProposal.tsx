import { useCommand, useTask } from "../../api/queries";
import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { ProblemNote } from "../../kit/ProblemText";
import { href, navigate } from "../../state/route";
import styles from "./PlanProposal.module.css";
import { assigneeNameOf } from "./status";

/** The plan that waits for the person. It can be approved only where its text is shown. */
export function PlanProposal({ task, aboveComposer }: { task: Task; aboveComposer?: boolean }) {
  const detail = useTask(task);
  const approving = useCommand(task);
  const plan = detail.data?.comments.findLast(({ kind }) => kind === "plan");
  return (
    <section className={styles.proposal} aria-label="Proposed plan">
      <p>
        <b>{assigneeNameOf(task)}</b> proposes a plan
      </p>
      {plan && (
        <div className={styles.plan}>
          <Markdown text={plan.text} />
        </div>
      )}
      <ProblemNote error={detail.error} />
      <ButtonRow>
        <Button
          variant="primary"
          size="small"
          disabled={!plan}
          busy={approving.isPending}
          onClick={() => approving.mutate({ action: "approvePlan" })}
        >
          Approve plan
        </Button>
        {aboveComposer ? (
          <Dim>Or answer below, and it plans again.</Dim>
        ) : (
          <Button size="small" onClick={() => navigate(href.task(task, "log"))}>
            Answer
          </Button>
        )}
      </ButtonRow>
    </section>
  );
}
