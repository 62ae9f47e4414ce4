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
