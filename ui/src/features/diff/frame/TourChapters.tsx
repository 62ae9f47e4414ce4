import type { FileHunks } from "../../../api/types";
import { withSigns } from "../../../lib/invisible";
import { UNFOLDED } from "../../../state/place";
import { useCursorValue } from "../state/useCursor";
import { useReview } from "../state/useReview";
import styles from "./FileTree.module.css";

/** The owner's chapters, after what they leave out. Each leads to its first block, and then to its next. */
export function TourChapters() {
  const tour = useReview().aids.all?.tour;
  if (!tour) return null;
  return (
    <section className={styles.tour} aria-label="Tour">
      <h2>The tour, as {tour.author} tells it</h2>
      {tour.notMentioned.length > 0 && <Chapter title="Not mentioned" files={tour.notMentioned} isLeftOut />}
      {tour.chapters.map(({ title, reason, files }, index) => (
        <Chapter key={files[0]?.hunkIds[0]} title={`${index + 1}. ${title}`} reason={reason} files={files} />
      ))}
    </section>
  );
}

type Props = { title: string; reason?: string; files: FileHunks[]; isLeftOut?: boolean };

function Chapter({ title, reason, files, isLeftOut }: Props) {
  const { cursor, layout, views, viewport, filter } = useReview();
  const ids = new Set(files.flatMap(({ hunkIds }) => hunkIds));
  const isCurrent = useCursorValue(cursor, ({ hunks }) => hunks.some(({ id }) => ids.has(id)));

  function goToNext() {
    const blocks = layout.blocks.filter(({ hunks }) => hunks.some(({ id }) => ids.has(id)));
    const { block: current } = cursor.position();
    const next = blocks[current ? blocks.indexOf(current) + 1 : 0] ?? blocks[0];
    if (next) cursor.goToBlock(next);
    else if (files[0]) {
      filter.set("");
      views.set(files[0].path, UNFOLDED);
      cursor.goTo({ path: files[0].path, hunk: files[0].hunkIds[0] });
    }
    viewport.list.current?.focus();
  }

  return (
    <button
      type="button"
      className={styles.file}
      title={reason}
      aria-current={isCurrent}
      data-left-out={isLeftOut}
      onClick={goToNext}
    >
      <span className={styles.name}>{withSigns(title)}</span>
      <span className={styles.note}>{ids.size}</span>
    </button>
  );
}
