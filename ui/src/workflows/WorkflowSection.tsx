import { useState } from "react";
import type { PlacedFinding, RunGlance, Task } from "../api/types";
import { href, navigate } from "../app/route";
import audit from "../audit/Audit.module.css";
import { soughtFinding } from "../audit/findings";
import { Button } from "../components/Button";
import { withCode } from "../components/ProblemText";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { Mark } from "../jobs/Mark";
import { placeName } from "../threads/Quote";
import styles from "./Finding.module.css";
import { FindingActions } from "./FindingCard";
import { usePlacedFindings, useTaskRuns, useTaskWorkflows } from "./queries";
import run from "./Run.module.css";
import { canRunWorkflow, openRunDialog } from "./RunDialog";
import { isListed, placedKey, progressOf, standingOf, stands } from "./standing";

const LISTED_AT_FIRST = 5;

const REQUIREMENTS = {
  missing: "required",
  waivable: "required",
  passed: "passed",
  waived: "waived",
  exempt: "not needed",
};

/** The latest run of each workflow, and the findings that are the person's to settle. */
export function WorkflowSection({ task }: { task: Task }) {
  const runs = useTaskRuns(task).data ?? [];
  const latest = new Map(runs.toSorted((a, b) => a.id - b.id).map((it) => [it.workflow, it]));
  const unrun = (useTaskWorkflows(task).data ?? []).filter(({ name }) => !latest.has(name));
  const placed = usePlacedFindings(task);
  const findings = placed.filter(isListed);
  const [listed, setListed] = useState(LISTED_AT_FIRST);
  if (latest.size === 0 && !canRunWorkflow(task)) return null;

  const start = canRunWorkflow(task) && (
    <Button variant="quiet" size="small" onClick={() => openRunDialog(task)}>
      Run a workflow…
    </Button>
  );
  return (
    <PanelSection title="Workflows" action={start}>
      {[...latest.values()].map((it) => (
        <PanelRow key={it.id} standing={inBrief(it, placed)}>
          <Mark state={standingOf(it).mark} />
          <a className={run.link} href={href.run(it)}>
            {it.workflow}
          </a>
        </PanelRow>
      ))}
      {unrun.map(
        ({ name, requirement }) =>
          requirement && (
            <PanelRow key={name} standing={REQUIREMENTS[requirement]}>
              <Mark state="none" />
              <span>{name}</span>
            </PanelRow>
          ),
      )}
      {findings.slice(0, listed).map((it) => (
        <Listed key={placedKey(it)} task={task} placed={it} />
      ))}
      {findings.length > listed && (
        <Button variant="quiet" size="small" onClick={() => setListed(findings.length)}>
          Show {findings.length - listed} more
        </Button>
      )}
    </PanelSection>
  );
}

function inBrief(glance: RunGlance, placed: PlacedFinding[]) {
  if (glance.outcome === null) return progressOf(glance);
  if (glance.stale && !glance.asks) return "out of date";
  const fixed = placed.filter((it) => it.run === glance.id && it.finding.state === "fixed").length;
  const count = glance.open > 0 ? `, ${glance.open} open` : fixed > 0 ? `, ${fixed} fixed` : "";
  return standingOf(glance).title.toLowerCase() + count;
}

function Listed({ task, placed }: { task: Task; placed: PlacedFinding }) {
  const { finding, file, line } = placed;
  const facts = [
    finding.state === "dismissed" ? "Dismissed" : finding.severity,
    finding.evidence === "reproduced" && "reproduced",
    placeName(file ?? finding.file, line, null),
  ];

  function show() {
    soughtFinding.set({ key: placedKey(placed), file });
    navigate(href.task(task));
  }

  return (
    <div className={styles.listed}>
      <button type="button" className={audit.entry} onClick={show}>
        <Mark state={stands(finding) ? "warning" : "none"} />
        <span>{withCode(finding.issue)}</span>
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </button>
      <FindingActions run={{ project: task.project, id: placed.run }} finding={finding} />
    </div>
  );
}
