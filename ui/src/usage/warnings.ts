import type { Event } from "../api/types";
import { href, navigate } from "../app/route";
import { showWarning } from "../components/toast";

/** Tells of a budget that has reached 80%, on whatever page the person is. */
export function announceBudget({ project, task, what }: Event) {
  if (what.kind !== "budgetWarning" || project === null) return;
  showWarning(`Near a budget${task === null ? "" : `, with #${task}`}: ${what.message}`, {
    label: "Budgets",
    run: () => navigate(href.settings(project)),
  });
}
