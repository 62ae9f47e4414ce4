import { openAddProject } from "../../actions/AddProjectDialog";
import { useTasks } from "../../api/queries";
import type { ProjectId, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { PanelSection } from "../../kit/SidePanel";
import styles from "./LoopGuide.module.css";

export const HAS_A_BUG = "Retry failed uploads";

const STEPS = [
  `Start “${HAS_A_BUG}”, and open it to watch the agent.`,
  "One of its hunks goes against the task. Reject that one, say why, and accept the rest.",
  "Request changes. When the task is back, only what is new needs reading.",
  "Approve it, and merge.",
];

/** The index of the step that the task has reached. */
function stepOf({ column, counts, sentBack }: Task) {
  if (column === "todo" || column === "inProgress") return 0;
  if (column === "approved" || (sentBack > 0 && column !== "needsFix" && counts.unread === 0)) return 3;
  return sentBack > 0 || (counts.rejected > 0 && counts.unread === 0) ? 2 : 1;
}

/** Leads through the demo's first task, on the board and on a task's page, and then to the person's own repository. */
export function LoopGuide({ project }: { project: ProjectId }) {
  const tasks = useTasks(project, {}).data;
  if (!tasks) return null;
  if (tasks.some((task) => task.mergedCommit)) {
    return (
      <PanelSection title="Now your own code">
        <p>That was the whole loop. It works the same on your repository, with your own agents.</p>
        <ButtonRow>
          <Button size="small" variant="primary" onClick={openAddProject}>
            Open your repository…
          </Button>
        </ButtonRow>
      </PanelSection>
    );
  }
  const task = tasks.find(({ title }) => title === HAS_A_BUG);
  return (
    <PanelSection title="Try the loop">
      <ol className={styles.steps}>
        {STEPS.map((step, index) => (
          <li key={step} aria-current={task && stepOf(task) === index ? "step" : undefined}>
            {step}
          </li>
        ))}
      </ol>
    </PanelSection>
  );
}
