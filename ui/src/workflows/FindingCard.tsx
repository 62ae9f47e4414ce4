import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RunRef } from "../api/client";
import type { Evidence, FindingSeverity, FindingState, WorkflowFinding } from "../api/types";
import { href } from "../app/route";
import { Badge, type Tone } from "../components/Badge";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { Markdown } from "../components/Markdown";
import { withCode } from "../components/ProblemText";
import { capitalised } from "../components/wording";
import styles from "./Finding.module.css";
import { useRunCommand } from "./queries";
import { stands } from "./standing";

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

const EVIDENCE: Record<Evidence, string> = {
  reproduced: "Muster ran its test and saw it fail",
  located: "Its place exists, but no test has shown it",
  claimed: "Only an agent's word",
};

type Props = {
  finding: WorkflowFinding;
  /** Where it is, unless that goes without saying. */
  place?: ReactNode;
  actions?: ReactNode;
  /** Shows all of it, with nothing to unfold. */
  whole?: boolean;
};

export function FindingCard({ finding, place, actions, whole }: Props) {
  const { severity, category, evidence, state, issue } = finding;
  const [unfolded, setUnfolded] = useState(false);
  return (
    <div className={styles.card} role="note" aria-label="Finding" data-settled={!stands(finding)}>
      <div className={styles.head}>
        <Badge tone={stands(finding) ? SEVERITIES[severity] : "neutral"}>{capitalised(severity)}</Badge>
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
      {(whole || unfolded) && <Particulars finding={finding} />}
    </div>
  );
}

function Particulars({ finding }: { finding: WorkflowFinding }) {
  const { why, fix, note, evidence, confidence, impact, reporters, round, repro, reproOutput } = finding;
  const facts = [
    EVIDENCE[evidence],
    `confidence ${confidence.toFixed(2)}`,
    `fix of ${impact} impact`,
    `from ${reporters.join(", ")}${round > 0 ? ` in round ${round}` : ""}`,
  ];
  return (
    <div className={styles.particulars}>
      <p>{withCode(why)}</p>
      <p>
        <b>Fix</b> {withCode(fix)}
      </p>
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
