import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useGoals, useMembers, useTasks } from "../../api/queries";
import type { ProjectId } from "../../api/types";
import { canRunWorkflow, openRunDialog } from "../../features/workflows/RunDialog";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { PanelSection } from "../../kit/SidePanel";
import { HAS_A_BUG, LoopGuide } from "./LoopGuide";

const GOAL = "Add a dry run and a quiet mode, and document both";

/**
 * Suggests things to try in the demo. Each disappears once it has been tried, and all are hidden while a goal
 * is active.
 */
export function DemoGuide({ project }: { project: ProjectId }) {
  const tasks = useTasks(project, {}).data ?? [];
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
      <LoopGuide project={project} />
    </>
  );
}
