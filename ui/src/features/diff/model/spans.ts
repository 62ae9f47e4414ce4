// Cuts a line into spans, each with one set of marks: a syntax colour, a changed word, a search match.

import { INVISIBLE, signOf } from "../../../lib/invisible";

export type Range = [start: number, end: number];

export interface Mark {
  range: Range;
  name: string;
}

export interface Span {
  start: number;
  text: string;
  className: string;
  /** The name to show in place of an invisible character. */
  sign: string | null;
}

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
