import { api } from "../../api/client";
import type { Project, RunSummary, Usage } from "../../api/types";
import { useRuns } from "../../api/workflows";
import { MarkdownDownload } from "../../features/workflows/MarkdownDownload";
import styles from "../../features/workflows/Run.module.css";
import { Badge } from "../../kit/Badge";
import { Dim } from "../../kit/Dim";
import { Empty, Unavailable } from "../../kit/States";
import { Time } from "../../kit/Time";
import { plural } from "../../lib/format";
import { href } from "../../state/route";
import { cost } from "../../widgets/usage";
import { runStatusOf } from "../../widgets/workflows/status";
import { ProjectBar } from "../bar/ProjectBar";

const SEVERITIES = ["critical", "high", "medium", "low"] as const;
const COUNTS = ["Rounds", "Critical", "High", "Medium", "Low", "Open", "Agent runs", "Cost"];

export function RunsPage({ project }: { project: Project }) {
  const query = useRuns(project.id);
  const runs = query.data?.toSorted((a, b) => b.id - a.id);
  return (
    <>
      <ProjectBar project={project} page="runs">
        <MarkdownDownload name="LEDGER.md" read={() => api.ledger(project.id)}>
          LEDGER.md
        </MarkdownDownload>
      </ProjectBar>
      {!runs ? (
        <Unavailable query={query} />
      ) : runs.length === 0 ? (
        <Empty title="No workflow has run yet">
          A workflow has agents build or review a task, through gates that Muster decides. Open a task, and
          choose “Run a workflow”.
        </Empty>
      ) : (
        <Ledger runs={runs} />
      )}
    </>
  );
}

function Ledger({ runs }: { runs: RunSummary[] }) {
  const spent = total(runs.map(({ usage }) => usage));
  const passed = runs.filter(({ outcome, risks }) => outcome === "passed" && risks === 0).length;
  return (
    <main className={styles.page}>
      <div className={styles.ledger}>
        <header>
          <h1>Workflow runs</h1>
          <Dim>
            {plural(runs.length, "run")} · {passed} passed · {plural(spent.turns, "agent run")} ·{" "}
            {cost(spent)}
          </Dim>
        </header>
        <table>
          <thead>
            <tr>
              {["Run", "Task", "Outcome", "Started", ...COUNTS].map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {runs.map((run) => (
              <Line key={run.id} run={run} />
            ))}
          </tbody>
        </table>
      </div>
    </main>
  );
}

function Line({ run }: { run: RunSummary }) {
  const { title, tone } = runStatusOf(run);
  const count = (number: number) => number || <Dim>0</Dim>;
  return (
    <tr>
      <td>
        <a className={styles.link} href={href.run(run)}>
          <Dim>{run.id}</Dim> <b>{run.workflow}</b>
        </a>
      </td>
      <td>
        <a className={styles.link} href={href.task({ project: run.project, id: run.task })} title={run.title}>
          <Dim>#{run.task}</Dim> {run.title}
        </a>
      </td>
      <td>
        <Badge tone={tone} title={run.reason ?? undefined}>
          {title}
        </Badge>
      </td>
      <td>
        <Time at={run.startedAt} />
      </td>
      <td>{count(run.rounds)}</td>
      {SEVERITIES.map((severity) => (
        <td key={severity}>{count(run.found[severity])}</td>
      ))}
      <td>{count(run.open)}</td>
      <td>{count(run.usage.turns)}</td>
      <td>{run.usage.turns > 0 && cost(run.usage).replace(/^cost /, "")}</td>
    </tr>
  );
}

function total(usages: Usage[]): Usage {
  const sum = (field: "turns" | "dollars" | "unpricedTurns") =>
    usages.reduce((sum, usage) => sum + (usage[field] ?? 0), 0);
  return { turns: sum("turns"), dollars: sum("dollars"), unpricedTurns: sum("unpricedTurns"), context: null };
}
