import { useKnownSettings } from "../../api/queries";
import type { Choice, RunQuestion as Question, WorkflowRun } from "../../api/types";
import { useRunCommand } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { TextArea } from "../../kit/Field";
import { sentence } from "../../kit/ProblemText";
import { useDraft } from "../../state/drafts";
import findingStyles from "../../widgets/findings/Finding.module.css";
import { FindingCard } from "../../widgets/findings/FindingCard";
import { placeName } from "../../widgets/threads/Quote";
import { TrustButton } from "../../widgets/trust/TrustDialog";
import styles from "./Run.module.css";

const CHOICES: Record<Choice, string> = {
  retry: "Retry",
  redesign: "Retry from design",
  research: "Retry from research",
  override: "Override",
  accept: "Accept the change",
  dismiss: "Dismiss the finding",
  abandon: "Abandon",
};

/** A run's question, with the code and findings that it is about, and the buttons that answer it. */
export function RunQuestion({ run, question }: { run: WorkflowRun; question: Question }) {
  const [reason, setReason] = useDraft({ project: run.project, id: run.task }, `run:${run.id}:answer`);
  const answering = useRunCommand(run);
  const isUntrusted = useKnownSettings(run.project)?.untrusted;
  const reasoned = question.choices.find((choice) => choice === "override" || choice === "dismiss");
  const given = reason.trim() || undefined;
  const answer = (choice: Choice) =>
    // Uses the promise because answering unmounts this component, and `mutate` would then drop its callback.
    answering.mutateAsync({ action: "answer", choice, reason: given }).then(
      () => setReason(""),
      () => undefined,
    );

  return (
    <section className={styles.stack} aria-label="The run's question">
      <b>{sentence(question.text)}</b>
      {question.code && <pre className={findingStyles.output}>{question.code}</pre>}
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
        placeholder={`A word for the next agent, ${reasoned ? `or your reason to ${reasoned}` : "if any"}`}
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
