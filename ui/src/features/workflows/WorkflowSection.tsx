import { useState } from "react";
import type { PlacedFinding, RunGlance, Task } from "../../api/types";
import { useLatestRuns, usePlacedFindings, useTaskWorkflows } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { withCode } from "../../kit/ProblemText";
import { PanelRow, PanelSection } from "../../kit/SidePanel";
import { href } from "../../state/route";
import { showInDiff } from "../../state/showDiff";
import audit from "../../widgets/findings/Audit.module.css";
import styles from "../../widgets/findings/Finding.module.css";
import { FindingActions } from "../../widgets/findings/FindingCard";
import { StatusIcon } from "../../widgets/jobs/StatusIcon";
import { placeName } from "../../widgets/threads/Quote";
import { isListed, placedKey, progressOf, runStatusOf } from "../../widgets/workflows/status";
import run from "./Run.module.css";
import { canRunWorkflow, openRunDialog } from "./RunDialog";

const LISTED_AT_FIRST = 5;

const REQUIREMENTS = {
  missing: "required",
  waivable: "required",
  passed: "passed",
  overridden: "overridden",
  waived: "waived",
  exempt: "not needed",
};

/** The latest run of each workflow, and the findings that the person still has to look at. */
export function WorkflowSection({ task }: { task: Task }) {
  const latest = useLatestRuns(task);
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
        <PanelRow key={it.id} status={inBrief(it, placed)}>
          <StatusIcon state={runStatusOf(it).icon} />
          <a className={run.link} href={href.run(it)}>
            {it.workflow}
          </a>
        </PanelRow>
      ))}
      {unrun.map(
        ({ name, requirement }) =>
          requirement && (
            <PanelRow key={name} status={REQUIREMENTS[requirement]}>
              <StatusIcon state="none" />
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
  if (glance.outcome === "passed" && glance.risks > 0) return runStatusOf(glance).title.toLowerCase();
  const count = glance.open > 0 ? `, ${glance.open} open` : fixed > 0 ? `, ${fixed} fixed` : "";
  return runStatusOf(glance).title.toLowerCase() + count;
}

function Listed({ task, placed }: { task: Task; placed: PlacedFinding }) {
  const { finding, file, line } = placed;
  const facts = [
    `Finding ${finding.id}`,
    finding.state === "dismissed" ? "dismissed" : finding.severity,
    finding.evidence === "reproduced" && "reproduced",
    placeName(file ?? finding.file, line, null),
  ];

  const show = () => showInDiff(task, { rowKey: placedKey(placed), file });

  return (
    <div className={styles.listed}>
      <button type="button" className={audit.entry} onClick={show}>
        <StatusIcon state={finding.isRisk ? "warning" : "none"} />
        <span>{withCode(finding.issue)}</span>
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </button>
      <FindingActions run={{ project: task.project, id: placed.run }} finding={finding} />
    </div>
  );
}
