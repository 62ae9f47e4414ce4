import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import { useGoals, useMembers } from "../api/queries";
import type { ProjectId, Task } from "../api/types";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { PanelSection } from "../components/SidePanel";
import { canRunWorkflow, openRunDialog } from "../workflows/RunDialog";
import styles from "./DemoGuide.module.css";

const GOAL = "Add a dry run and a quiet mode, and document both";
const HAS_A_BUG = "Retry failed uploads";

/** Each part goes once it has been tried, and all make room for a goal while it is live. */
export function DemoGuide({ project, tasks }: { project: ProjectId; tasks: Task[] }) {
  const goals = useGoals(project).data;
  const hasLead = useMembers(project).data?.some(({ role }) => role === "lead");
  const asking = useMutation({ mutationFn: () => api.ask(project, { text: GOAL, planOnly: true }) });
  const unreviewed = tasks.find(
    (task) =>
      task.title === HAS_A_BUG && task.status === "completed" && !task.workflow && canRunWorkflow(task),
  );
  if (!goals || goals.some(({ state }) => state !== "done" && state !== "stopped")) return null;
  return (
    <>
      {unreviewed && (
        <PanelSection title="Try a workflow">
          <p>
            <b>{HAS_A_BUG}</b> has a bug that is easy to miss. Five reviewers can find it, prove it with a
            test, and fix it.
          </p>
          <ButtonRow>
            <Button size="small" onClick={() => openRunDialog(unreviewed, "iterative-review")}>
              Run iterative-review…
            </Button>
          </ButtonRow>
        </PanelSection>
      )}
      {hasLead && goals.length === 0 && (
        <PanelSection title="Try the team">
          <p>“{GOAL}”</p>
          <ButtonRow>
            <Button size="small" busy={asking.isPending} onClick={() => asking.mutate()}>
              Give the lead this goal
            </Button>
          </ButtonRow>
        </PanelSection>
      )}
      {tasks.every((task) => !task.mergedCommit) && (
        <PanelSection title="Try the loop">
          <ol className={styles.steps}>
            <li>
              Start <b>Retry failed uploads</b>, and open it to watch the agent.
            </li>
            <li>One of its hunks goes against the task. Reject that one, say why, and accept the rest.</li>
            <li>Request changes. When the task is back, only what is new needs reading.</li>
            <li>Approve it, and merge.</li>
          </ol>
        </PanelSection>
      )}
    </>
  );
}
