import { useQueries } from "@tanstack/react-query";
import type { TaskRef } from "../../api/client";
import { useOutline } from "../../api/outline";
import { useProjects, useUnfinishedTasks } from "../../api/queries";
import { hasWords, numberIn, searchQuery, wordsOf } from "../../api/search";
import type { Project, TaskBrief } from "../../api/types";
import { addressOf } from "../../features/board/Card";
import { href } from "../../state/route";
import { isInAColumn, isOnTheBoard, SECTIONS } from "../../widgets/task/status";
import { type Entry, link } from "./commands";

const MOST_SHOWN = 12;

/**
 * Matches the titles and labels of the `current` project's tasks here, and lists them first. The engine searches
 * descriptions, comments, deleted tasks and other projects.
 */
export function useFoundTasks(current: Project | undefined, text: string) {
  const projects = (useProjects().data ?? []).toSorted(
    (a, b) => Number(b.id === current?.id) - Number(a.id === current?.id),
  );
  const outline = useOutline(current?.id);
  const unfinished = useUnfinishedTasks(current?.id);
  const searches = useQueries({ queries: projects.map(({ id }) => searchQuery(id, text)) });

  // Only an unfinished task opens on another page than its changes.
  function pageOf(task: TaskRef) {
    const card = unfinished.find(({ project, id }) => project === task.project && id === task.id);
    return card ? addressOf(card) : href.task(task);
  }

  const named = best(outline.data ?? [], text);
  const tasks: Entry[] = [];
  const comments: Entry[] = [];
  for (const [index, project] of projects.entries()) {
    const elsewhere = project.id !== current?.id;
    const listed = new Set<number>();
    for (const { id, title, section, labels } of elsewhere ? [] : named) {
      const about = [SECTIONS[section].title, ...labels].join(" · ");
      tasks.push(link(`#${id} ${title}`, pageOf({ project: project.id, id }), { about }));
      listed.add(id);
    }
    for (const { task: id, title, deleted, comment, excerpt } of searches[index]?.data ?? []) {
      const task = { project: project.id, id };
      const name = `${elsewhere ? `${project.name} ` : ""}#${id} ${title}`;
      if (comment !== null)
        comments.push(
          link(excerpt, href.task(task, "timeline"), {
            id: `comment ${project.id} ${id} ${comment}`,
            about: name,
          }),
        );
      else if (!listed.has(id)) {
        tasks.push(link(name, pageOf(task), { about: deleted ? "Deleted" : undefined }));
        listed.add(id);
      }
    }
  }
  return {
    tasks: tasks.slice(0, MOST_SHOWN * 2),
    comments: comments.slice(0, MOST_SHOWN),
    searching: outline.isFetching || searches.some((search) => search.isFetching),
    failed: searches.some((search) => search.isError),
  };
}

/**
 * The matching tasks. An exact number ranks first, then a match in the title, then open tasks, then the latest
 * updated.
 */
function best(tasks: TaskBrief[], text: string) {
  const [words, number] = [wordsOf(text), numberIn(text)];
  if (words.length === 0) return [];
  return tasks
    .filter(
      (task) => isOnTheBoard(task) && hasWords(`#${task.id} ${task.title} ${task.labels.join(" ")}`, words),
    )
    .map((task) => ({
      task,
      rank:
        4 * Number(task.id === number) + 2 * Number(hasWords(task.title, words)) + Number(isInAColumn(task)),
    }))
    .sort((a, b) => b.rank - a.rank || b.task.updatedAt - a.task.updatedAt)
    .slice(0, MOST_SHOWN)
    .map(({ task }) => task);
}
