// `#12` names a task and `@dev` a member, as the engine reads them.

import type { Member, Task } from "../../../api/types";
import type { Completion } from "../../../kit/Completions";

const LETTER = String.raw`[\p{L}\p{N}_-]`;
const AT_WORD_START = String.raw`(?<![\p{L}\p{N}_/])`;

export const MENTION = new RegExp(String.raw`${AT_WORD_START}(?:#\d+\b|@${LETTER}+)`, "gu");
const BEING_TYPED = new RegExp(`${AT_WORD_START}([#@])(${LETTER}*)$`, "u");
const OPENING = new RegExp(String.raw`^\s*@(${LETTER}+)`, "u");
const MOST_OFFERED = 8;

/** The name in a leading `@name`, whether or not a member has it. */
export const addresseeOf = (text: string) => OPENING.exec(text)?.[1];

/**
 * Completions for the mention at the end of `text`. A complete mention gets none, so that Enter sends the
 * message.
 */
export function completeMention(
  text: string,
  members: Pick<Member, "name" | "role">[],
  tasks: Pick<Task, "id" | "title">[],
): Completion[] {
  const match = BEING_TYPED.exec(text);
  if (!match) return [];
  const typed = match[0].toLowerCase();
  const word = (match[2] ?? "").toLowerCase();
  const known =
    match[1] === "@"
      ? members.map(({ name, role }) => ({ label: `@${name}`, about: role }))
      : tasks.toSorted((a, b) => b.id - a.id).map(({ id, title }) => ({ label: `#${id}`, about: title }));
  if (known.some(({ label }) => label.toLowerCase() === typed)) return [];
  const isByTitle = /^#\D/.test(typed);
  return known
    .filter(({ label, about }) =>
      isByTitle ? about.toLowerCase().includes(word) : label.toLowerCase().startsWith(typed),
    )
    .slice(0, MOST_OFFERED)
    .map((found) => ({ ...found, text: `${text.slice(0, match.index)}${found.label} ` }));
}
