// Makes invisible characters visible, so that they cannot disguise a path, a command or a line of code.

/** Controls, zero-width and direction characters, and spaces that pass for the usual one. Tab is not among them. */
export const INVISIBLE = /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u00a0\u2000-\u200a\u202f\u3164]/gu;

const NAMES = new Map([
  ["\r", "CR"],
  ["\u00a0", "NBSP"],
  ["\ufeff", "BOM"],
]);

export const signOf = (character: string) =>
  NAMES.get(character) ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** For paths and headings, where a direction control could disguise a name. */
export const withSigns = (text: string) => text.replace(INVISIBLE, (character) => `‹${signOf(character)}›`);

/** The same for text that may have several lines, such as a command. */
export const linesWithSigns = (text: string) => text.split("\n").map(withSigns).join("\n");
