import { ChevronLeft } from "lucide-react";
import { ScriptedBadge } from "../agents/ScriptedBadge";
import { api, SYSTEM } from "../api/client";
import { keys } from "../api/keys";
import { useTask } from "../api/queries";
import type { Project, RunPath, StepRecord, Task, WorkflowRun } from "../api/types";
import { href, navigate, type Route } from "../app/route";
import { Badge } from "../components/Badge";
import { Bar } from "../components/Bar";
import { Button } from "../components/Button";
import { useNow } from "../components/Clock";
import { Copyable } from "../components/Copyable";
import { DetailList } from "../components/DetailList";
import { Dim } from "../components/Dim";
import { Markdown } from "../components/Markdown";
import { PanelSection, PanelToggle, WithSidePanel } from "../components/SidePanel";
import { Unavailable } from "../components/States";
import { Time } from "../components/Time";
import { capitalised, displayName, duration, plural } from "../components/wording";
import { Mark } from "../jobs/Mark";
import { useHotkeys } from "../keys/useHotkeys";
import log from "../log/AgentLog.module.css";
import { LogFeed } from "../log/LogFeed";
import { useLog } from "../log/useLog";
import { PaletteIcon } from "../palette/Palette";
import { ProjectBar } from "../projects/ProjectBar";
import { Activity } from "../task/Activity";
import { isOpen } from "../task/standing";
import page from "../task/TaskPage.module.css";
import { cost } from "../usage/amounts";
import { MarkdownDownload } from "./MarkdownDownload";
import { useRun, useRunCommand, useWorkflows } from "./queries";
import styles from "./Run.module.css";
import { Requests, RunOverview } from "./RunOverview";
import { liveOf, markOf, stepTitle } from "./Steps";
import { canResume, standingOf } from "./standing";

type Props = { project: Project; route: Extract<Route, { page: "run" }> };

const PATHS: Record<RunPath, string> = { full: "Full", hotfix: "Hotfix", docsOnly: "No code changed" };

export function RunPage({ project, route }: Props) {
  const query = useRun(route);
  if (query.data) return <LoadedRun project={project} route={route} run={query.data} />;
  return (
    <>
      <ProjectBar project={project} page="runs" />
      <Unavailable query={query} />
    </>
  );
}

function LoadedRun({ project, route, run }: Props & { run: WorkflowRun }) {
  const taskRef = { project: project.id, id: run.task };
  const taskQuery = useTask(taskRef);
  const task = taskQuery.data;
  const steering = useRunCommand(run);
  useHotkeys({ b: () => navigate(href.board(project.id)) });

  const standing = standingOf(run);
  const step = run.steps.find(({ key }) => key === route.step);
  const document = run.documents.find(({ name }) => name === route.document);
  const resumes = canResume(run) && task && isOpen(task) && task.workflow?.id === run.id;
  const steer = (action: "stop" | "resume") => (
    <Button busy={steering.isPending} onClick={() => steering.mutate({ action })}>
      {capitalised(action)}
    </Button>
  );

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
            <Badge tone={standing.tone}>{standing.title}</Badge>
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
            {run.outcome === null && steer("stop")}
            {resumes && steer("resume")}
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
        <Mark state={markOf(run, step)} />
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
    Rounds: run.rounds > 0 && run.rounds,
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
