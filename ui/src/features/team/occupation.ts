import { PERSON } from "../../api/client";
import type { Member, Task, TurnState } from "../../api/types";
import { isBusy, isOpen, pauseOf, STOP_REASONS } from "../../widgets/task/status";

import { runUnderWay } from "../../widgets/workflows/status";

/** What a member is doing now: "fixing #15". */
export function occupation({ name, run }: Member, tasks: Task[]): string {
  const open = tasks.filter(isOpen);
  const owned = open.filter((task) => task.owner === name);
  const requests = [run, ...open.map((task) => task.run)].flatMap(({ permissions }) => permissions);
  const waits = (task: Task) => task.attention === "plan" || task.needsClarification === PERSON;
  if (requests.some(({ member }) => member === name) || owned.some(waits)) return "waiting for you";

  const working = owned.find((task) => task.run.state === "running");
  if (working) return `${working.column === "needsFix" ? "fixing" : "working on"} #${working.id}`;

  const inRun = owned.find(runUnderWay);
  if (inRun) return `in a workflow on #${inRun.id}`;

  const reviewIn = (state: TurnState) =>
    open.find((task) => task.reviewerRuns.some((it) => it.name === name && it.run.state === state));
  const reviewing = reviewIn("running");
  if (reviewing) return `reviewing #${reviewing.id}`;
  if (run.state === "running") return "at its desk";

  const next = owned.find(isBusy) ?? reviewIn("queued");
  if (next) return `queued for #${next.id}`;
  if (run.state === "queued") return run.resumeAt ? pauseOf(run).toLowerCase() : "queued";
  return STOP_REASONS[run.state]?.title.toLowerCase() ?? "idle";
}
