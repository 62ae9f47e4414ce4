import { usePerform } from "../actions/perform";
import { useJobs } from "../api/queries";
import type { Finding, Merging, Problem, Task } from "../api/types";
import { href, navigate } from "../app/route";
import { showFinding } from "../audit/AuditSection";
import { stopsMerge } from "../audit/findings";
import { Button } from "../components/Button";
import { Dim } from "../components/Dim";
import { openDialog } from "../components/dialogs";
import { OutsideLink } from "../components/OutsideLink";
import { ProblemNote } from "../components/ProblemText";
import { PanelRow } from "../components/SidePanel";
import { openJob } from "../jobs/JobDialog";
import { JobRow } from "../jobs/JobRow";
import styles from "../jobs/Jobs.module.css";
import { isActive } from "../jobs/states";
import { TrustButton } from "../settings/TrustDialog";
import { MergeDialog } from "./MergeDialog";
import { lastChoices } from "./request";
import { openUpdate, updateLabel } from "./UpdateDialog";

const JOB_FAILURES = ["checks_failed", "hook_failed", "setup_failed"];
const OVERRIDABLE = [...JOB_FAILURES, "audit_failed", "untrusted"];

/** In place of the engine's hints, which are written for the command line. */
const HINTS: Record<string, string> = {
  checks_failed: "Nothing was merged.",
  hook_failed: "Nothing was merged.",
  setup_failed: "Nothing was merged.",
  audit_failed: "Reject those hunks, or waive the findings with a reason.",
  untrusted: "Nothing was run or merged.",
  merge_conflict: "Nothing was merged.",
};

export function mergingLabel({ running, method, acceptedOnly }: Merging) {
  if (!running) return "In the merge queue";
  if (method === "pull-request") return "Pushing the pull request";
  return acceptedOnly ? "Merging accepted hunks" : "Merging";
}

/** The task on its way through the merge queue, or why it was turned away. */
export function MergeProgress({ task, findings }: { task: Task; findings: Finding[] }) {
  const { merging, mergeProblem: problem } = task;
  const all = (useJobs(task).data ?? []).filter(({ place }) => place === "merge");
  const candidate = all.toSorted((a, b) => a.id - b.id).at(-1)?.tree;
  const wereRun = merging ? merging.running : JOB_FAILURES.includes(problem?.code ?? "");
  const jobs = wereRun ? all.filter(({ tree }) => tree === candidate) : [];
  const failed = jobs.findLast(({ state }) => state === "failed");
  if (!merging && !problem) return null;

  return (
    <section className={styles.jobs} aria-label="Merge">
      <b>{merging ? mergingLabel(merging) : "The merge was refused"}</b>
      {merging && !merging.running && isActive(task.checks?.state) && (
        <Dim>It goes on when its checks end.</Dim>
      )}
      {problem && !merging && (
        <ProblemNote error={{ ...problem, hint: HINTS[problem.code] ?? problem.hint }}>
          {failed && (
            <Button size="small" onClick={() => openJob(task, failed)}>
              See the output
            </Button>
          )}
          <Remedies task={task} problem={problem} findings={findings} />
        </ProblemNote>
      )}
      {jobs.length > 0 && <Dim>On the candidate for {task.target}:</Dim>}
      {jobs.map((job) => (
        <JobRow key={job.id} task={task} job={job} />
      ))}
    </section>
  );
}

function Remedies({
  task,
  problem: { code },
  findings,
}: {
  task: Task;
  problem: Problem;
  findings: Finding[];
}) {
  // Only a partial merge is refused to a task that was never approved.
  const acceptedOnly =
    lastChoices.get(task.uuid)?.acceptedOnly ?? !["approved", "needsFix"].includes(task.column);
  const tryAgain = (overriding: boolean) =>
    openDialog(<MergeDialog task={task} acceptedOnly={acceptedOnly} overriding={overriding} />);
  const offer = (label: string, run: () => void) => (
    <Button size="small" onClick={run}>
      {label}
    </Button>
  );
  const wasSentBack = code === "checks_failed" && task.column === "needsFix" && task.behind;
  return (
    <>
      {(code === "merge_conflict" || wasSentBack) && offer(updateLabel(task), () => openUpdate(task))}
      {code === "untrusted" && <TrustButton project={task.project} done={() => tryAgain(false)} />}
      {code === "bad_config" && offer("Open the settings", () => navigate(href.settings(task.project)))}
      {(code === "audit_failed" || code === "conflict_markers") &&
        offer("Show the finding", () => showFinding(task, findings.find(stopsMerge)))}
      {OVERRIDABLE.includes(code) && offer("Override…", () => tryAgain(true))}
    </>
  );
}

export function PullRequestRow({ task }: { task: Task }) {
  const performing = usePerform(task);
  if (!task.pullRequest) return null;
  const { url, revision } = task.pullRequest;
  const refresh = (
    <Button
      size="small"
      busy={performing.isPending}
      onClick={() => performing.mutate({ commands: [{ action: "refreshPullRequest" }] })}
    >
      Refresh
    </Button>
  );
  return (
    <section className={styles.job} aria-label="Pull request">
      <PanelRow standing={refresh}>
        <PullRequestLink url={url} />
      </PanelRow>
      <Dim>
        {revision === task.revision
          ? `Open, with revision ${revision}. The task is merged when it is.`
          : `Open, with revision ${revision}. Approving pushes the newer work to it.`}
      </Dim>
    </section>
  );
}

export const PullRequestLink = ({ url }: { url: string }) => (
  <OutsideLink href={url}>Pull request {/\/(\d+)$/.exec(url)?.[1]}</OutsideLink>
);
