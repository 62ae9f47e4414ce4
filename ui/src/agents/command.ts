const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** Splits a typed command at spaces, except within quotes. No shell ever reads it, so nothing expands. */
export const splitCommand = (typed: string) =>
  (typed.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));

/** For showing and copying, quoted as a shell would need it. */
export const joinCommand = (words: string[]) =>
  words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`))
    .join(" ");
