import { api } from "../api/client";
import { runCommand } from "../api/queries";
import type { Task } from "../api/types";
import { showNotice, showProblem } from "../lib/toast";
import { href, navigate } from "../state/route";
import { isBusy } from "../widgets/task/status";

export function announceEnding({ id, closed }: Task) {
  if (closed) showNotice(`Closed #${id}, with nothing merged`);
}

export function announceDeletion(task: Task) {
  const restore = () => runCommand(task, { action: "restore" }).catch(showProblem);
  showNotice(`Deleted #${task.id}`, { label: "Restore", run: restore });
  navigate(href.board(task.project));
}

export function watchAgent(task: Task) {
  if (isBusy(task)) navigate(href.task(task, "log"));
}

/** Opens the next task that waits for review, preferring this project's. With none left, opens the board. */
export async function openNextReview(merged: Task) {
  announceEnding(merged);
  const needs = await api.attention().catch(() => undefined);
  const waiting = needs?.tasks.filter((task) => task.attention === "review") ?? [];
  const next = waiting.find((task) => task.project === merged.project) ?? waiting[0];
  navigate(next ? href.task(next) : href.board(merged.project));
}
