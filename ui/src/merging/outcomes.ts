import { queryClient } from "../api/cache";
import { saveDraft } from "../api/drafts";
import { keys } from "../api/keys";
import type { Event, Project } from "../api/types";
import { href, navigate, parseRoute } from "../app/route";
import { showNotice, showProblem } from "../components/toast";
import { shortCommit } from "../components/wording";
import { messageKey } from "./request";

/** Tells how a merge ended, wherever the person has gone meanwhile. */
export function announceOutcome({ project, task: id, what }: Event) {
  if (project === null || id === null) return;
  const task = { project, id };
  const here = parseRoute(location.hash);
  const isHere = here.page !== "home" && here.project === project;
  const projects = queryClient.getQueryData<Project[]>(keys.projects);
  const name = `${isHere ? "" : (projects?.find((other) => other.id === project)?.name ?? "")} #${id}`.trim();
  const show = { label: "Show", run: () => navigate(href.task(task)) };

  switch (what.kind) {
    case "merged":
      return showNotice(`Merged ${name} into ${what.target} as ${shortCommit(what.commit)}`);
    case "partlyMerged":
      saveDraft(task, { key: messageKey(true), text: "" });
      return showNotice(`Merged part of ${name} into ${what.target} as ${shortCommit(what.commit)}`);
    case "proposed":
      return showNotice(`Pushed ${name} to its pull request`, show);
    case "mergeRefused":
      // The task's own page says it, with the remedies.
      if (isHere && here.page === "task" && here.id === id) return;
      return showProblem(
        { code: "merge_refused", message: `${name} was not merged: ${what.message}`, hint: "" },
        show,
      );
  }
}
