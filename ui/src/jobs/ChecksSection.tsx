import { usePerform } from "../actions/perform";
import { useJobs, useSettings } from "../api/queries";
import type { Checks, Job, Task } from "../api/types";
import { href, navigate } from "../app/route";
import { AuditRow } from "../audit/AuditSection";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Dim } from "../components/Dim";
import { ProblemNote } from "../components/ProblemText";
import { PanelRow, PanelSection } from "../components/SidePanel";
import { ConflictRows } from "../merging/ConflictRows";
import { TrustButton } from "../settings/TrustDialog";
import { isOpen } from "../task/standing";
import { JobRow } from "./JobRow";
import { Mark } from "./Mark";
import { isActive } from "./states";

/** What Muster has found out for itself: the checks, the audit, and whether the work still merges. */
export function ChecksSection({ task }: { task: Task }) {
  const { checks } = task;
  const jobs = useJobs(task);
  const settings = useSettings(task.project).data;
  const performing = usePerform(task);
  const open = isOpen(task);
  const ran = (jobs.data ?? []).filter(({ place, tree }) => place === "checks" && tree === checks?.tree);
  const names = open
    ? Object.keys(settings?.config?.checks ?? {})
    : ran.filter(({ kind }) => kind === "check").map(({ name }) => name);
  if (!open && names.length === 0) return null;

  const active = isActive(checks?.state);
  const setup = ran.find(
    ({ kind, state }) => kind === "setup" && state !== "passed" && checks?.state !== "passed",
  );
  const command = { action: active ? "stopChecks" : "runChecks" } as const;
  const control = open && names.length > 0 && (
    <Button
      variant="quiet"
      size="small"
      busy={performing.isPending}
      onClick={() => performing.mutate({ commands: [command] })}
    >
      {active ? "Stop" : checks ? "Run again" : "Run"}
    </Button>
  );

  return (
    <PanelSection title={checks ? `Checks on revision ${checks.revision}` : "Checks"} action={control}>
      {open && checks?.stale && <Dim>The files have changed since.</Dim>}
      {setup && <JobRow task={task} job={setup} />}
      {names.map((name) => {
        const job = jobOfThisRun(name, names, ran, checks);
        return job ? (
          <JobRow key={name} task={task} job={job} />
        ) : (
          <PanelRow key={name} standing={active ? "queued" : "not run"}>
            <Mark state={active ? "queued" : "none"} />
            <span>{name}</span>
          </PanelRow>
        );
      })}
      {checks?.state === "untrusted" && (
        <ButtonRow>
          <Dim>They wait for your trust.</Dim>
          <TrustButton project={task.project} />
        </ButtonRow>
      )}
      <ProblemNote error={jobs.error ?? settings?.problem ?? unexplained(checks, ran)} />
      {open && <AuditRow task={task} />}
      {open && <ConflictRows task={task} />}
      {open && settings?.config && names.length === 0 && (
        <PanelRow
          standing={
            <Button variant="quiet" size="small" onClick={() => navigate(href.settings(task.project))}>
              Add some
            </Button>
          }
        >
          <Mark state="none" />
          <Dim>No checks yet</Dim>
        </PanelRow>
      )}
    </PanelSection>
  );
}

/** The engine lists the newest job of each name, which for a check still to come is of an earlier run. */
function jobOfThisRun(name: string, names: string[], ran: Job[], checks: Checks | null) {
  const running = ran.find(({ state }) => state === "running");
  const isToCome = running && (running.kind === "setup" || names.indexOf(name) > names.indexOf(running.name));
  if (checks?.state === "queued" || checks?.state === "untrusted" || isToCome) return undefined;
  return ran.find((job) => job.kind === "check" && job.name === name);
}

/** A failure that no job's row accounts for. */
const unexplained = (checks: Checks | null, ran: Job[]) =>
  checks?.state === "failed" && ran.every(({ state }) => state !== "failed") && checks.problem;
