const PLURAL_RULES = new Intl.PluralRules("en");

/** "1 hunk", "2 hunks". */
export const plural = (count: number, noun: string) =>
  `${count} ${noun}${PLURAL_RULES.select(count) === "one" ? "" : "s"}`;

export const shortCommit = (commit: string) => commit.slice(0, 7);

/** Starts a sentence with a capital, unless it starts with a path or the like. */
export const capitalised = (text: string) =>
  text.replace(/^[a-z](?=[a-z']*(\s|$))/, (first) => first.toUpperCase());

/** "9 s", "2 min 5 s", "1 h 20 min". No style of `Intl` has these units. */
export function duration(milliseconds: number) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const SIZE_UNITS = ["byte", "kilobyte", "megabyte", "gigabyte", "terabyte"];

/** "12 B", "1.5 kB", "230 MB". */
export function byteSize(bytes: number) {
  // `Intl` would write "12 byte".
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), SIZE_UNITS.length - 1);
  return (bytes / 1000 ** power).toLocaleString("en", {
    style: "unit",
    unit: SIZE_UNITS[power],
    maximumSignificantDigits: 3,
    useGrouping: false,
  });
}

const MOST_FILES_NAMED = 2;

/** "a.rs, b.rs and 3 more". */
export function someFiles(files: string[]) {
  const more = files.length - MOST_FILES_NAMED;
  return more > 1 ? `${files.slice(0, MOST_FILES_NAMED).join(", ")} and ${more} more` : files.join(", ");
}

const MOST_NAMED = 5;

/** "a, b, c, d, e and 2 more". */
export function someOf(names: string[]) {
  const named = names.slice(0, MOST_NAMED).join(", ");
  return names.length > MOST_NAMED ? `${named} and ${names.length - MOST_NAMED} more` : named;
}
