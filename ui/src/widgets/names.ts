import { PERSON } from "../api/client";

export const displayName = (actor: string) => (actor === PERSON ? "you" : actor);

export const nameList = (actors: string[]) => new Intl.ListFormat("en").format(actors.map(displayName));

export const taskNumbers = (tasks: number[]) => tasks.map((task) => `#${task}`).join(", ");
