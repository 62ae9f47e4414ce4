import type { Comment } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { withSigns } from "../../lib/invisible";
import styles from "./Thread.module.css";

/** "src/a.rs:40–42". */
export function placeName(file: string, line: number | null, endLine: number | null): string {
  if (line === null) return withSigns(file);
  return `${withSigns(file)}:${line}${endLine !== null && endLine > line ? `–${endLine}` : ""}`;
}

/** The code that a thread is about, as it was when the thread began. */
export function Quote({ comment: { original, file, line, endLine } }: { comment: Comment }) {
  if (!original) return null;
  const gone = file === null || (line === null && original.line !== null);
  return (
    <div className={styles.quote}>
      <p className={styles.place}>
        <code>
          {gone ? placeName(original.file, original.line, original.endLine) : placeName(file, line, endLine)}
        </code>
        {gone && <Badge>{file === null ? "File is gone" : "Code has changed"}</Badge>}
      </p>
      {original.code && <pre>{original.code.trimEnd().split(/\r?\n/).map(withSigns).join("\n")}</pre>}
    </div>
  );
}
