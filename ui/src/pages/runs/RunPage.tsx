import { ChevronLeft } from "lucide-react";
import { PaletteIcon } from "../../actions/palette/Palette";
import { api, SYSTEM } from "../../api/client";
import { keys } from "../../api/keys";
import { useTask } from "../../api/queries";
import type { Project, RunId, RunPath, StepRecord, Task, WorkflowRun } from "../../api/types";
import { useRun, useRunCommand, useWorkflows } from "../../api/workflows";
import log from "../../features/log/AgentLog.module.css";
import { LogFeed } from "../../features/log/LogFeed";
import { useLog } from "../../features/log/useLog";
import { MarkdownDownload } from "../../features/workflows/MarkdownDownload";
import { ResumeButton } from "../../features/workflows/ResumeButton";
import styles from "../../features/workflows/Run.module.css";
import { iconOf, liveOf, stepTitle } from "../../features/workflows/Steps";
import { Badge } from "../../kit/Badge";
import { Bar } from "../../kit/Bar";
import { Button } from "../../kit/Button";
import { useNow } from "../../kit/Clock";
import { Copyable } from "../../kit/Copyable";
import { DetailList } from "../../kit/DetailList";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { PanelSection, PanelToggle, WithSidePanel } from "../../kit/SidePanel";
import { Unavailable } from "../../kit/States";
import { Time } from "../../kit/Time";
import { capitalised, duration, plural } from "../../lib/format";
import { useHotkeys } from "../../lib/useHotkeys";
import { href, navigate } from "../../state/route";
import { runRoute } from "../../state/router";
import { ScriptedBadge } from "../../widgets/agents/ScriptedBadge";
import { StatusIcon } from "../../widgets/jobs/StatusIcon";
import { displayName } from "../../widgets/names";
import { Activity } from "../../widgets/task/Activity";
import { cost } from "../../widgets/usage";
import { runStatusOf } from "../../widgets/workflows/status";
import { ProjectBar } from "../bar/ProjectBar";
import page from "../task/TaskPage.module.css";
import { Requests, RunOverview } from "./RunOverview";

const PATHS: Record<RunPath, string> = { full: "Full", hotfix: "Hotfix", docsOnly: "No code changed" };

export function RunPage({ project, id }: { project: Project; id: RunId }) {
  const query = useRun({ project: project.id, id });
  if (query.data) return <LoadedRun project={project} run={query.data} />;
  return (
    <>
      <ProjectBar project={project} page="runs" />
      <Unavailable query={query} />
    </>
  );
}

function LoadedRun({ project, run }: { project: Project; run: WorkflowRun }) {
  const search = runRoute.useSearch();
  const taskRef = { project: project.id, id: run.task };
  const taskQuery = useTask(taskRef);
  const task = taskQuery.data;
  const stopping = useRunCommand(run);
  useHotkeys({ b: () => navigate(href.board(project.id)) });

  const status = runStatusOf(run);
  const step = run.steps.find(({ key }) => key === search.step);
  const document = run.documents.find(({ name }) => name === search.document);

  return (
    <>
      <Bar
        start={
          <>
            <a className={page.back} href={href.task(taskRef)} title={run.title}>
              <ChevronLeft size={14} />
              Task #{run.task}
            </a>
            <h1 className={page.title}>{run.workflow}</h1>
            <span className={page.number}>run {run.id}</span>
            <Badge tone={status.tone}>{status.title}</Badge>
            {project.demo && <ScriptedBadge />}
          </>
        }
        tabs={[
          { label: "Overview", href: href.run(run), current: !document && !step },
          ...run.documents.map(({ name }) => ({
            label: capitalised(name),
            href: href.document(run, name),
            current: name === document?.name,
          })),
        ]}
        end={
          <>
            {run.outcome === null && (
              <Button busy={stopping.isPending} onClick={() => stopping.mutate({ action: "stop" })}>
                Stop
              </Button>
            )}
            {task && <ResumeButton task={task} glance={run} />}
            <MarkdownDownload name={`${run.workflow}-${run.id}.md`} read={() => api.runReport(run)}>
              Report
            </MarkdownDownload>
            <PaletteIcon />
            <PanelToggle />
          </>
        }
      />
      <WithSidePanel label="About the run" panel={<About run={run} />}>
        {!task ? (
          <Unavailable query={taskQuery} />
        ) : step ? (
          <StepLog key={step.key} run={run} task={task} step={step} />
        ) : document ? (
          <div className={styles.page}>
            <section className={styles.column} aria-label={capitalised(document.name)}>
              <Markdown text={document.text} />
            </section>
          </div>
        ) : (
          <RunOverview run={run} task={task} />
        )}
      </WithSidePanel>
    </>
  );
}

function StepLog({ run, task, step }: { run: WorkflowRun; task: Task; step: StepRecord }) {
  const reading = useLog([...keys.log(task), run.id, step.key], (query) => api.stepLog(run, step.key, query));
  const live = liveOf(run, step);
  const footer = (
    <>
      <Requests run={run} task={task} only={step.key} />
      {live && <Activity run={live} />}
    </>
  );
  return (
    <div className={log.titled}>
      <header>
        <StatusIcon state={iconOf(run, step)} />
        <h2>{stepTitle(step)}</h2>
        {step.round > 0 && <Dim>round {step.round}</Dim>}
      </header>
      <LogFeed label="Agent log" reading={reading} busy={live !== undefined} footer={footer}>
        {reading.log.data?.size === 0 && <Dim>Its agent has not begun.</Dim>}
      </LogFeed>
    </div>
  );
}

function About({ run }: { run: WorkflowRun }) {
  const info = useWorkflows(run.project).data?.find(({ name }) => name === run.workflow);
  const now = useNow(run.outcome === null);
  const details = {
    Started: (
      <>
        <Time at={run.startedAt} />, by {run.startedBy === SYSTEM ? "Muster" : displayName(run.startedBy)}
      </>
    ),
    Time: duration((run.endedAt ?? now) - run.startedAt),
    Rounds: run.rounds > 0 && (run.mostRounds ? `${run.rounds} of ${run.mostRounds}` : run.rounds),
    Path: run.path && PATHS[run.path],
    Agents: plural(run.usage.turns, "run"),
    Spent: run.usage.turns > 0 && capitalised(cost(run.usage)),
    Files: <Copyable text={run.folder} what="the path" />,
  };
  return (
    <>
      <PanelSection title="Task">
        <a className={styles.link} href={href.task({ project: run.project, id: run.task })}>
          <b>#{run.task}</b> {run.title}
        </a>
      </PanelSection>
      {info && (
        <PanelSection title="Workflow">
          <p>{info.summary}</p>
        </PanelSection>
      )}
      <PanelSection title="Details">
        <DetailList details={details} />
        <Dim>
          <a className={styles.link} href={href.runs(run.project)}>
            All runs
          </a>
        </Dim>
      </PanelSection>
    </>
  );
}
