import type { Task } from "../api/types";
import { openDialog } from "../state/dialogs";
import type { Job } from "../state/perform";
import { isOverBudget, openRaiseBudget } from "../widgets/budget/RaiseBudget";
import { StartDialog } from "./StartDialog";
import { useStartsAtOnce } from "./useStartsAtOnce";

/** Starts the task's agent, after asking for whatever that lacks: more budget, or someone to do the work. */
export function useStart(task: Task, perform: (job: Job) => void, done?: Job["done"]) {
  const startsAtOnce = useStartsAtOnce(task);
  return async () => {
    if (task.run.state === "failed" && isOverBudget(task.run.problem) && task.remedy !== "chooseOwner") {
      openRaiseBudget({ project: task.project, task: task.id });
    } else if (await startsAtOnce()) {
      perform({ commands: [{ action: "start" }], done });
    } else {
      openDialog(<StartDialog task={task} done={done} />);
    }
  };
}
