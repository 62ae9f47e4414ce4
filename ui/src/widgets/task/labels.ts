import type { TaskBrief } from "../../api/types";
import { isOnTheBoard } from "./status";

/** In alphabetical order. Labels that differ only in case are one. */
export function labelsInUse(tasks: TaskBrief[]) {
  const labels = new Map(
    tasks
      .filter(isOnTheBoard)
      .flatMap((task) => task.labels)
      .map((label) => [label.toLowerCase(), label]),
  );
  return [...labels.values()].sort((a, b) => a.localeCompare(b));
}

const COMMA = /[,，、]/;

export const parseLabels = (text: string) =>
  text
    .split(COMMA)
    .map((label) => label.trim())
    .filter(Boolean);

/** Completions for the last label being typed. */
export function completeLabels(text: string, known: string[]) {
  const typed = parseLabels(text);
  const begun = text.split(COMMA).at(-1)?.trim().toLowerCase();
  if (!begun || known.some((label) => label.toLowerCase() === begun)) return [];
  return known
    .filter((label) => label.toLowerCase().startsWith(begun) && !typed.includes(label))
    .map((label) => ({ label, about: "", text: `${typed.with(-1, label).join(", ")}, ` }));
}
