import { useDraft } from "../api/drafts";
import { useKnownSettings } from "../api/queries";
import type { Choice, RunQuestion as Question, WorkflowRun } from "../api/types";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { TextArea } from "../components/Field";
import { sentence } from "../components/ProblemText";
import { TrustButton } from "../settings/TrustDialog";
import { placeName } from "../threads/Quote";
import { FindingCard } from "./FindingCard";
import { useRunCommand } from "./queries";
import styles from "./Run.module.css";

const CHOICES: Record<Choice, string> = {
  retry: "Retry",
  redesign: "Retry from design",
  research: "Retry from research",
  override: "Override",
  abandon: "Abandon",
};

/** It can be answered only where all that it is about is shown. */
export function RunQuestion({ run, question }: { run: WorkflowRun; question: Question }) {
  const [reason, setReason] = useDraft({ project: run.project, id: run.task }, `run:${run.id}:answer`);
  const answering = useRunCommand(run);
  const isUntrusted = useKnownSettings(run.project)?.untrusted;
  const given = reason.trim() || undefined;
  const answer = (choice: Choice) =>
    // The question is gone by the time that this ends, and with it any callback of `mutate`.
    answering.mutateAsync({ action: "answer", choice, reason: given }).then(
      () => setReason(""),
      () => undefined,
    );

  return (
    <section className={styles.stack} aria-label="The run's question">
      <b>{sentence(question.text)}</b>
      {run.findings
        .filter(({ id }) => question.findings.includes(id))
        .map((finding) => (
          <FindingCard
            key={finding.id}
            whole
            finding={finding}
            place={placeName(finding.file, finding.line, null)}
          />
        ))}
      <TextArea
        aria-label="Reason"
        placeholder={
          question.choices.includes("override")
            ? "A word for the next agent, or your reason to override"
            : "A word for the next agent, if any"
        }
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      <ButtonRow>
        {isUntrusted && <TrustButton project={run.project} />}
        {question.choices.map((choice, index) => {
          const lacksReason = choice === "override" && !given;
          return (
            <Button
              key={choice}
              size="small"
              variant={index === 0 ? "primary" : choice === "abandon" ? "quiet" : "plain"}
              title={lacksReason ? "Give your reason first" : undefined}
              disabled={answering.isPending || lacksReason}
              onClick={() => answer(choice)}
            >
              {CHOICES[choice]}
            </Button>
          );
        })}
      </ButtonRow>
    </section>
  );
}
