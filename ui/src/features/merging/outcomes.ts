import { queryClient } from "../../api/cache";
import { keys } from "../../api/keys";
import type { Event, Project } from "../../api/types";
import { shortCommit } from "../../lib/format";
import { showNotice, showProblem, showWarning } from "../../lib/toast";
import { saveDraft } from "../../state/drafts";
import { currentPage, href, navigate } from "../../state/route";
import { installAdvice } from "../../widgets/packages";
import { messageKey } from "./request";

/** Shows a toast for how a merge ended, on whatever page the person is. */
export function announceOutcome({ project, task: id, what }: Event) {
  if (project === null || id === null) return;
  const task = { project, id };
  const page = currentPage();
  const isHere = page.project === project;
  const projects = queryClient.getQueryData<Project[]>(keys.projects);
  const name = `${isHere ? "" : (projects?.find((other) => other.id === project)?.name ?? "")} #${id}`.trim();
  const show = { label: "Show", run: () => navigate(href.task(task)) };

  switch (what.kind) {
    case "merged":
      return showNotice(`Merged ${name} into ${what.target} as ${shortCommit(what.commit)}`);
    case "partlyMerged":
      saveDraft(task, { key: messageKey(true), text: "" });
      return showNotice(`Merged part of ${name} into ${what.target} as ${shortCommit(what.commit)}`);
    case "installNeeded":
      return showWarning(installAdvice(what.commands));
    case "proposed":
      return showNotice(`Pushed ${name} to its pull request`, show);
    case "mergeRefused":
      // The task's own page already shows the refusal, with its remedies.
      if (isHere && page.task === id) return;
      return showProblem(
        { code: "merge_refused", message: `${name} was not merged: ${what.message}`, hint: "" },
        show,
      );
  }
}
