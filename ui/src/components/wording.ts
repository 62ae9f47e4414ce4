import { PERSON } from "../api/client";

/** "1 hunk", "2 hunks". */
export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const displayName = (actor: string) => (actor === PERSON ? "you" : actor);

export const nameList = (actors: string[]) => new Intl.ListFormat("en").format(actors.map(displayName));

export const shortCommit = (commit: string) => commit.slice(0, 7);
