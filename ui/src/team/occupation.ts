import type { Task } from "../api/types";
import { isBusy, isOpen } from "../task/standing";

/** What a member is doing now: "fixing #15". */
export function occupation(member: string, tasks: Task[]): string {
  const open = tasks.filter(isOpen);
  const owned = open.filter((task) => task.owner === member);
  if (owned.some((task) => task.attention === "permission" || task.attention === "plan"))
    return "waiting for you";

  const working = owned.find(isBusy);
  if (working) return `${working.column === "needsFix" ? "fixing" : "working on"} #${working.id}`;

  const reviewing = open.find(
    (task) =>
      task.column === "review" && task.reviewers.includes(member) && !task.approvedBy.includes(member),
  );
  return reviewing ? `asked to review #${reviewing.id}` : "idle";
}
