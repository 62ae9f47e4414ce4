import type { Event } from "../../api/types";
import { showWarning } from "../../lib/toast";
import { href, navigate } from "../../state/route";

/** Shows a toast when a budget reaches 80%, on whatever page the person is. */
export function announceBudget({ project, task, what }: Event) {
  if (what.kind !== "budgetWarning" || project === null) return;
  showWarning(`Near a budget${task === null ? "" : `, with #${task}`}: ${what.message}`, {
    label: "Budgets",
    run: () => navigate(href.settings(project)),
  });
}
