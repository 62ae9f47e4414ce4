import { useQueries, useQuery } from "@tanstack/react-query";
import { boardQuery, useProjects } from "../../api/queries";
import { hasWords, numberIn, searchableTextOf, searchQuery, wordsOf } from "../../api/search";
import type { Project, Task } from "../../api/types";
import { addressOf } from "../../features/board/Card";
import { href } from "../../state/route";
import { isOpen, stateOf } from "../../widgets/task/status";
import { type Entry, link } from "./commands";

const MOST_SHOWN = 12;

/**
 * Matches the `current` project's tasks here, without a request, and lists them first. The engine searches
 * comments, deleted tasks and other projects.
 */
export function useFoundTasks(current: Project | undefined, text: string) {
  const projects = (useProjects().data ?? []).toSorted(
    (a, b) => Number(b.id === current?.id) - Number(a.id === current?.id),
  );
  const board = useQuery(boardQuery(current?.id));
  const searches = useQueries({ queries: projects.map(({ id }) => searchQuery(id, text)) });

  const tasks = best(board.data ?? [], text).map((task) =>
    link(`#${task.id} ${task.title}`, addressOf(task), {
      about: [stateOf(task).title, ...task.labels].join(" · "),
    }),
  );
  const comments: Entry[] = [];
  for (const [index, project] of projects.entries()) {
    const elsewhere = project.id !== current?.id;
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
      else if (elsewhere || deleted)
        tasks.push(link(name, href.task(task), { about: deleted ? "Deleted" : undefined }));
    }
  }
  return {
    tasks: tasks.slice(0, MOST_SHOWN * 2),
    comments: comments.slice(0, MOST_SHOWN),
    searching: board.isLoading || searches.some((search) => search.isPending),
    failed: searches.some((search) => search.isError),
  };
}

/**
 * The matching tasks. An exact number ranks first, then a match in the title, then open tasks, then the latest
 * updated.
 */
function best(tasks: Task[], text: string) {
  const [words, number] = [wordsOf(text), numberIn(text)];
  if (words.length === 0) return [];
  return tasks
    .filter((task) => hasWords(`#${task.id} ${searchableTextOf(task)}`, words))
    .map((task) => ({
      task,
      rank: 4 * Number(task.id === number) + 2 * Number(hasWords(task.title, words)) + Number(isOpen(task)),
    }))
    .sort((a, b) => b.rank - a.rank || b.task.updatedAt - a.task.updatedAt)
    .slice(0, MOST_SHOWN)
    .map(({ task }) => task);
}
