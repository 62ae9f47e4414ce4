import { PERSON } from "../api/client";

/** "1 hunk", "2 hunks". */
export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const displayName = (actor: string) => (actor === PERSON ? "you" : actor);

export const nameList = (actors: string[]) => new Intl.ListFormat("en").format(actors.map(displayName));

export const shortCommit = (commit: string) => commit.slice(0, 7);

export const taskNumbers = (tasks: number[]) => tasks.map((task) => `#${task}`).join(", ");

/** Starts a sentence with a capital, unless it starts with a path or the like. */
export const capitalised = (text: string) =>
  text.replace(/^[a-z](?=[a-z']*(\s|$))/, (first) => first.toUpperCase());

/** "9 s", "2 min 5 s", "1 h 20 min". */
export function duration(milliseconds: number) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function byteSize(bytes: number) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

const MOST_FILES_NAMED = 2;

/** "a.rs, b.rs and 3 more". */
export function someFiles(files: string[]) {
  const more = files.length - MOST_FILES_NAMED;
  return more > 1 ? `${files.slice(0, MOST_FILES_NAMED).join(", ")} and ${more} more` : files.join(", ");
}
