import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RunRef } from "../../api/client";
import type { Claim, FindingSeverity, FindingState, FindingSupport, WorkflowFinding } from "../../api/types";
import { useRunCommand } from "../../api/workflows";
import { Badge, type Tone } from "../../kit/Badge";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { withCode } from "../../kit/ProblemText";
import { capitalised } from "../../lib/format";
import { href } from "../../state/route";
import styles from "./Finding.module.css";

const SEVERITIES: Record<FindingSeverity, Tone> = {
  critical: "bad",
  high: "bad",
  medium: "waiting",
  low: "neutral",
};

const STATES: Record<Exclude<FindingState, "open">, [string, Tone]> = {
  blocked: ["Blocked: High Impact", "waiting"],
  fixed: ["Fixed", "good"],
  noted: ["Noted", "neutral"],
  dropped: ["Dropped", "neutral"],
  dismissed: ["Dismissed", "neutral"],
  overridden: ["Overridden", "waiting"],
};

const EVIDENCE: Record<FindingSupport, string> = {
  reproduced: "Muster ran its test and saw it fail",
  located: "Its place exists, but no test has shown it",
  claimed: "Only an agent's word",
};

type Props = {
  finding: WorkflowFinding;
  /** The finding's file and line. Left out when the card is shown under that line. */
  place?: ReactNode;
  actions?: ReactNode;
  /** Shows all of it, with nothing to unfold. */
  whole?: boolean;
};

export function FindingCard({ finding, place, actions, whole }: Props) {
  const { id, severity, category, evidence, state, issue, isRisk } = finding;
  const [unfolded, setUnfolded] = useState(false);
  return (
    <div className={styles.card} role="note" aria-label="Finding" data-settled={!isRisk}>
      <div className={styles.head}>
        <Dim>Finding {id}</Dim>
        <Badge tone={isRisk ? SEVERITIES[severity] : "neutral"}>{capitalised(severity)}</Badge>
        <b>{capitalised(category)}</b>
        {evidence === "reproduced" && <Badge tone="good">Reproduced by a test</Badge>}
        {state !== "open" && <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge>}
        {place && <span className={styles.place}>{place}</span>}
        {actions}
      </div>
      {whole ? (
        <p>{withCode(issue)}</p>
      ) : (
        <button
          type="button"
          className={styles.issue}
          aria-expanded={unfolded}
          onClick={() => setUnfolded(!unfolded)}
        >
          <ChevronRight size={13} />
          <span>{withCode(issue)}</span>
        </button>
      )}
      {(whole || unfolded) && <FindingDetails finding={finding} />}
      {otherClaims(finding).map((other) => (
        <div key={textOf(other)} className={styles.particulars} data-indented={!whole}>
          <p>
            <b>Also reported as</b> {withCode(other.issue)}
          </p>
          {(whole || unfolded) && <Reasoning claim={other} />}
        </div>
      ))}
    </div>
  );
}

const textOf = ({ issue, why, fix }: Claim) => JSON.stringify([issue, why, fix]);

/** The other reports of the same finding, where their text differs from its own. */
function otherClaims(finding: WorkflowFinding) {
  const byText = new Map(finding.originals.map((claim) => [textOf(claim), claim]));
  byText.delete(textOf(finding));
  return [...byText.values()];
}

const Reasoning = ({ claim }: { claim: Claim }) => (
  <>
    <p>{withCode(claim.why)}</p>
    <p>
      <b>Fix</b> {withCode(claim.fix)}
    </p>
  </>
);

function FindingDetails({ finding }: { finding: WorkflowFinding }) {
  const { note, evidence, confidence, impact, reporters, round, repro, reproOutput } = finding;
  const facts = [
    EVIDENCE[evidence],
    `confidence ${confidence.toFixed(2)}`,
    `fix of ${impact} impact`,
    `from ${reporters.join(", ")}${round > 0 ? ` in round ${round}` : ""}`,
  ];
  return (
    <div className={styles.particulars}>
      <Reasoning claim={finding} />
      {note && (
        <p>
          <b>Note</b> {withCode(note)}
        </p>
      )}
      <Dim>{facts.join(" · ")}</Dim>
      {repro && (
        <details>
          <summary>
            Test: <code>{repro.command}</code>
          </summary>
          {repro.file && <Dim>{repro.file}</Dim>}
          {repro.test && <pre className={styles.output}>{repro.test}</pre>}
          {reproOutput && <Dim>What it printed</Dim>}
          {reproOutput && <Printed text={reproOutput} />}
        </details>
      )}
    </div>
  );
}

/** The engine quotes commands and their output as Markdown. */
export const Printed = ({ text }: { text: string }) => (
  <div className={styles.printed}>
    <Markdown text={text} />
  </div>
);

export function FindingActions({ run, finding }: { run: RunRef; finding: WorkflowFinding }) {
  const { id, state, filedAs } = finding;
  const acting = useRunCommand(run);
  const offer = (label: string, action: "dismiss" | "undismiss" | "file") => (
    <Button
      variant="quiet"
      size="small"
      disabled={acting.isPending}
      onClick={() => acting.mutate({ action, finding: id })}
    >
      {label}
    </Button>
  );
  const isLeft = state !== "fixed" && state !== "dismissed";
  return (
    <span className={styles.actions}>
      {filedAs !== null && <a href={href.task({ project: run.project, id: filedAs })}>Filed as #{filedAs}</a>}
      {isLeft && filedAs === null && offer("Make a task", "file")}
      {isLeft && offer("Dismiss", "dismiss")}
      {state === "dismissed" && offer("Undo", "undismiss")}
    </span>
  );
}
