// Cuts a line into spans, each with one set of marks: a syntax colour, a changed word, a search match.

export type Range = [start: number, end: number];

export interface Mark {
  range: Range;
  name: string;
}

export interface Span {
  start: number;
  text: string;
  className: string;
  /** The name to show in place of a character that has no look of its own. */
  sign: string | null;
}

/** Controls, zero-width and direction characters, and spaces that pass for the usual one. Tab is not among them. */
const INVISIBLE = /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u00a0\u2000-\u200a\u202f\u3164]/gu;

const NAMES = new Map([
  ["\r", "CR"],
  ["\u00a0", "NBSP"],
  ["\ufeff", "BOM"],
]);

const signOf = (character: string) =>
  NAMES.get(character) ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** For paths and headings, where a direction control could disguise a name. */
export const withSigns = (text: string) => text.replace(INVISIBLE, (character) => `‹${signOf(character)}›`);

/** The same for text that may have several lines, such as a command. */
export const linesWithSigns = (text: string) => text.split("\n").map(withSigns).join("\n");

export function spansOf(text: string, marks: Mark[]): Span[] {
  const signs = new Map([...text.matchAll(INVISIBLE)].map((match) => [match.index, match[0]]));
  const cuts = new Set([0, text.length]);
  for (const [start, character] of signs) cuts.add(start).add(start + character.length);
  for (const { range } of marks) cuts.add(range[0]).add(range[1]);
  const offsets = [...cuts].filter((offset) => offset <= text.length).sort((one, other) => one - other);

  const spans = offsets.slice(0, -1).map((start, index): Span => {
    const invisible = signs.get(start);
    return {
      start,
      text: text.slice(start, offsets[index + 1]),
      className: "",
      sign: invisible ? signOf(invisible) : null,
    };
  });
  const indexAt = new Map(offsets.map((offset, index) => [offset, index]));
  for (const { range, name } of marks) {
    for (const span of spans.slice(indexAt.get(range[0]) ?? spans.length, indexAt.get(range[1]))) {
      span.className += span.className ? ` ${name}` : name;
    }
  }
  return spans;
}
