import { useCommand, useTask } from "../api/queries";
import type { Task } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Dim } from "../components/Dim";
import { Markdown } from "../components/Markdown";
import { ProblemNote } from "../components/ProblemText";
import { doerOf } from "./standing";
import styles from "./TaskAlerts.module.css";

/** The plan that waits for the person. It can be approved only where its text is shown. */
export function PlanProposal({ task, aboveComposer }: { task: Task; aboveComposer?: boolean }) {
  const detail = useTask(task);
  const approving = useCommand(task);
  const plan = detail.data?.comments.findLast(({ kind }) => kind === "plan");
  return (
    <section className={styles.proposal} aria-label="Proposed plan">
      <p>
        <b>{doerOf(task)}</b> proposes a plan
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
