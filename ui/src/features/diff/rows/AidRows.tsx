// The rows that say what is folded and why, and what the owner says of a hunk.

import { useQuery } from "@tanstack/react-query";
import { BookOpen, Layers, MoveRight } from "lucide-react";
import { nameUsesQuery } from "../../../api/queries";
import type { DiffFile, Group } from "../../../api/types";
import { withCode } from "../../../kit/ProblemText";
import { classes } from "../../../lib/classes";
import { plural } from "../../../lib/format";
import { linesWithSigns, withSigns } from "../../../lib/invisible";
import { UNFOLDED } from "../../../state/place";
import { type ChapterMark, endOf } from "../model/aids";
import type { MoveNote } from "../model/movedLines";
import type { RowOf } from "../model/rows";
import { lookUp } from "../names/lookUp";
import { useReview } from "../state/useReview";
import styles from "./AidRows.module.css";
import { DecisionBadges } from "./DecisionBadges";
import strips from "./Strips.module.css";

/** Each takes a search of the whole revision. */
const MOST_OLD_NAMES = 5;

export function GroupNote({ group }: { group: Group }) {
  return (
    <div className={styles.group}>
      <p>{withCode(withSigns(group.label))}</p>
      {group.oldNames.slice(0, MOST_OLD_NAMES).map((name) => (
        <OldName key={name} name={name} />
      ))}
    </div>
  );
}

/** It is one line whatever the answer, so that nothing moves when that comes. */
function OldName({ name }: { name: string }) {
  const { task, diff } = useReview();
  const { data, error } = useQuery(nameUsesQuery(task, diff.revision, name));
  const count = data?.occurrences.length;
  let state = error ? "could not be looked for" : "is being looked for…";
  if (count === 0) state = "remains nowhere";
  if (count) state = `remains in ${data?.truncated ? "more than " : ""}${plural(count, "place")}`;
  return (
    <button
      type="button"
      className={classes(styles.link, Boolean(count) && styles.waiting)}
      onClick={() => lookUp(task, diff.revision, name)}
    >
      <code>{withSigns(name)}</code> {state}
    </button>
  );
}

export function GroupedStrip({
  row: { hunks, groups, shown },
  file,
}: {
  row: RowOf<"grouped">;
  file: DiffFile;
}) {
  const { views } = useReview();
  const labels = withSigns(groups.map(({ label }) => label).join(" · "));
  return (
    <button
      type="button"
      className={strips.strip}
      aria-expanded={shown}
      title={labels}
      onClick={() => views.set(file.path, { showGrouped: !shown })}
    >
      <Layers size={14} />
      <span>
        {plural(hunks.length, "hunk")} in {groups.length > 1 ? "groups" : "a group"}: {withCode(labels)}
      </span>
      <DecisionBadges hunks={hunks} />
      {shown ? "Fold" : "Show"}
    </button>
  );
}

export function MoveStrip({ note: { at, count, isFirst }, file }: { note: MoveNote; file: DiffFile }) {
  const { views, cursor } = useReview();
  const { move, side } = at;
  const other = endOf({ move, side: side === "old" ? "new" : "old" });
  const canFold = isFirst && views.byPath.get(file.path)?.showGrouped && endOf(at).folded.length > 0;

  function goToOtherEnd() {
    views.set(other.path, UNFOLDED);
    cursor.goTo({ path: other.path, hunk: other.hunkIds[0], alone: true });
  }

  return (
    <div className={styles.move}>
      <p>
        <MoveRight size={13} />
        {isFirst && (
          <span>
            {move.name ? (
              <code>{withSigns(move.name)}</code>
            ) : (
              plural(other.lines.last - other.lines.first + 1, "line")
            )}{" "}
            moved {side === "old" ? "to" : "here from"}{" "}
            <button type="button" className={styles.link} onClick={goToOtherEnd}>
              {withSigns(other.path)}:{other.lines.first}
            </button>
            {move.edits.length > 0 && `, with ${plural(move.edits.length, "edit")}`}
            {move.notes.length > 0 && <>. {withCode(withSigns(move.notes.join(". ")))}</>}
          </span>
        )}
        {(count > 0 || canFold) && (
          <button
            type="button"
            className={styles.link}
            onClick={() => views.set(file.path, { showGrouped: count > 0 })}
          >
            {count > 0 ? `Show ${plural(count, "unedited line")}` : "Fold"}
          </button>
        )}
      </p>
      {isFirst &&
        side === "new" &&
        move.edits.map(({ line, removed, added }) => (
          <pre key={line} className={styles.edit}>
            {removed && <del>{linesWithSigns(removed)}</del>}
            {added && <ins>{linesWithSigns(added)}</ins>}
          </pre>
        ))}
    </div>
  );
}

export function ChapterNote({ mark: { author, chapter } }: { mark: ChapterMark }) {
  return (
    <p className={classes(styles.chapter, !chapter && styles.waiting)}>
      <BookOpen size={13} />
      {chapter ? (
        <span>
          <b>
            {chapter.number}. {withSigns(chapter.title)}
          </b>{" "}
          {author} says: {withSigns(chapter.reason.replace(/\s+/g, " "))}
        </span>
      ) : (
        <span>
          <b>Not mentioned</b> in {author}'s tour
        </span>
      )}
    </p>
  );
}
