import { memo, useMemo, useState } from "react";
import type { TaskRef } from "../../../api/client";
import type { DiffFile } from "../../../api/types";
import { withoutEnd } from "../model/lines";
import type { Line } from "../model/rows";
import type { Pattern } from "../model/search";
import { rangesOf } from "../model/search";
import { type Mark, spansOf } from "../model/spans";
import { blanksIn, endSign } from "../model/whitespace";
import { changedWords } from "../model/words";
import { useTokens } from "../syntax/useTokens";
import styles from "./Code.module.css";

/** Longer lines are cut off, or a minified file's one line would be many screens tall. */
const LONGEST_SHOWN = 2000;
const DEEPEST_INDENT = 16;

type Props = TaskRef & {
  file: DiffFile;
  line: Line;
  pattern: Pattern | null;
  /** The offset of the search's current match, if it is in this line. */
  currentMatch: number | undefined;
};

/** A line's text, with its syntax colours, changed words and search matches. */
export const Code = memo(function Code({ project, id, file, line, pattern, currentMatch }: Props) {
  const tokens = useTokens({ project, id }, file, line);
  const words = useMemo(() => changedWords(line), [line]);
  const [inFull, setInFull] = useState(false);
  const whole = withoutEnd(line.text);
  const text = inFull ? whole : whole.slice(0, Math.max(LONGEST_SHOWN, (currentMatch ?? 0) + 200));
  const end = endSign(line);

  const marks: Mark[] = [
    ...(tokens ?? []).map(([start, end, name]): Mark => ({ range: [start, end], name })),
    ...words.map((range) => ({ range, name: "word" })),
    ...(line.change?.hunk.whitespaceOnly ? blanksIn(text, words) : []),
    ...(pattern ? rangesOf(text, pattern) : []).map((range) => ({
      range,
      name: range[0] === currentMatch ? "currentMatch" : "match",
    })),
  ].map(({ range, name }) => ({ range, name: styles[name] ?? "" }));

  return (
    <div className={styles.code} style={hangingIndent(text)}>
      {spansOf(text, marks).map(({ start, text, className, sign }) => {
        if (sign) return <Sign key={start} name={sign} />;
        return className ? (
          <span key={start} className={className} data-current-match={start === currentMatch || undefined}>
            {text}
          </span>
        ) : (
          text
        );
      })}
      {text.length < whole.length && (
        <button type="button" className={styles.more} onClick={() => setInFull(true)}>
          Show {(whole.length - text.length).toLocaleString("en")} more characters
        </button>
      )}
      {end && <Sign name={end} />}
      {text === "" && <br />}
    </div>
  );
});

/**
 * Indents the wrapped part of a line to just past the line's own indent. Not for a line with tabs, whose stops
 * would shift.
 */
function hangingIndent(text: string) {
  if (text.includes("\t")) return undefined;
  const width = Math.min(text.search(/[^ ]|$/), DEEPEST_INDENT) + 2;
  return { paddingLeft: `${width}ch`, textIndent: `-${width}ch` };
}

/** Drawn by CSS, so that it is not copied with the code. */
const Sign = ({ name }: { name: string }) => <span className={styles.sign} role="img" aria-label={name} />;
