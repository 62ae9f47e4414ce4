import type { Checks, Conflict, RunGlance, Task } from "../api/types";
import type { Tone } from "../components/Badge";
import { plural, someFiles } from "../components/wording";
import { isActive } from "../jobs/states";
import { mergingLabel, PullRequestLink } from "../merging/MergeProgress";
import { Ongoing } from "../task/Activity";
import { progressOf, standingOf } from "../workflows/standing";
import styles from "./Card.module.css";

type Line = { text: string; tone?: Tone; ongoing?: boolean };

/** What stands between a task and its target. Whatever is unremarkable gets no line. */
export function CardGates({ task }: { task: Task }) {
  const lines: Line[] = task.merging ? [{ text: mergingLabel(task.merging), ongoing: true }] : gatesOf(task);
  return (
    <>
      {lines.map(({ text, tone, ongoing }) =>
        ongoing ? (
          <Ongoing key={text}>{text}</Ongoing>
        ) : (
          <p key={text} className={styles.line} data-tone={tone}>
            {text}
          </p>
        ),
      )}
      {task.pullRequest && (
        <p className={styles.line}>
          <PullRequestLink url={task.pullRequest.url} />
        </p>
      )}
    </>
  );
}

/** The worst of what the person should know before they open a task. */
export const troubleOf = (task: Task) => gatesOf(task).find(({ tone }) => tone === "bad")?.text;

function gatesOf(task: Task): Line[] {
  // A refusal has a line of its own, which says the same.
  const refused = task.mergeProblem?.code;
  const { failures } = task.audit;
  const lines: (Line | false | undefined | null)[] = [
    setupLine(task),
    task.checks && refused !== "checks_failed" && checksLine(task.checks, task.status === "completed"),
    task.workflow && workflowLine(task.workflow),
    failures > 0 && refused !== "audit_failed" && { text: plural(failures, "audit failure"), tone: "bad" },
    refused !== "merge_conflict" && conflictLine(task.conflicts, task.target),
  ];
  return lines.filter((line) => !!line);
}

function setupLine({ setup, run }: Task): Line | undefined {
  if (isActive(setup?.state)) return { text: "Setting up", ongoing: true };
  if (setup?.state === "untrusted") return { text: "Setup is not trusted", tone: "waiting" };
  if (setup?.state === "failed" && run.problem?.code !== "setup_failed")
    return { text: "Setup failed", tone: "bad" };
}

function checksLine({ state, stale }: Checks, isHandedIn: boolean): Line | undefined {
  if (isActive(state))
    return { text: state === "queued" ? "Checks queued" : "Running checks", ongoing: true };
  if (state === "untrusted") return { text: "Checks are not trusted", tone: "waiting" };
  if (stale) return isHandedIn ? { text: "Checks are out of date" } : undefined;
  if (state === "stopped") return { text: "Checks stopped" };
  return state === "passed"
    ? { text: "✓ Checks pass", tone: "good" }
    : { text: "Checks failed", tone: "bad" };
}

function workflowLine(run: RunGlance): Line {
  if (run.outcome === null) return { text: `${run.workflow}: ${progressOf(run)}`, ongoing: true };
  const { title, tone } = standingOf(run);
  if (tone === "good") return { text: `✓ ${run.workflow} passed`, tone };
  const open = run.open > 0 && !run.stale ? `, ${run.open}\u00a0open` : "";
  return {
    text: `${run.workflow}: ${title.toLowerCase()}${open}`,
    tone: tone === "neutral" ? undefined : tone,
  };
}

function conflictLine(conflicts: Conflict[], target: string): Line | undefined {
  if (conflicts.length === 0) return undefined;
  const others = conflicts.map(({ task }) => (task === null ? target : `#${task}`));
  const files = someFiles([...new Set(conflicts.flatMap(({ files }) => files))]);
  const tone = conflicts.some(({ task }) => task === null) ? "bad" : "waiting";
  return { text: `Conflicts with ${others.join(", ")} in ${files}`, tone };
}
