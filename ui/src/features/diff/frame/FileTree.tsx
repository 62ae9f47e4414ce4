import { useVirtualizer } from "@tanstack/react-virtual";
import { Check, ChevronDown, ChevronRight, Circle, MessageSquare, Minus, Pencil, X } from "lucide-react";
import { type KeyboardEvent, memo, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { useStore } from "zustand";
import type { PagedFile } from "../../../api/pagedDiff";
import type { DiffFile } from "../../../api/types";
import { Input } from "../../../kit/Field";
import { LineCounts } from "../../../kit/LineCounts";
import { isComposing } from "../../../lib/chord";
import { plural } from "../../../lib/format";
import { withSigns } from "../../../lib/invisible";
import { ProgressBar } from "../../../widgets/ProgressBar";
import { openThreads } from "../../../widgets/task/status";
import { useUnsent } from "../../../widgets/threads/unsent";
import { progressInFile, progressInFiles } from "../model/decisions";
import { folderOf, nameOf } from "../model/files";
import { useCursorValue } from "../state/useCursor";
import { useReview } from "../state/useReview";
import styles from "./FileTree.module.css";
import { TourChapters } from "./TourChapters";

const ENTRY_HEIGHT = 26;

/** A folder's heading, or one of its files. `position` is the file's among those shown. */
type Entry = { folder: string; position?: number };

function entriesOf(paths: string[], closed: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let previous = "";
  for (const [position, path] of paths.entries()) {
    const folder = folderOf(path);
    if (folder !== "" && folder !== previous) entries.push({ folder });
    if (!closed.includes(folder)) entries.push({ folder, position });
    previous = folder;
  }
  return entries;
}

export function FileTree() {
  const { task, place, files, paths, cursor } = useReview();
  const closed = useStore(place, (state) => state.closedFolders);
  const unsent = useUnsent(task);
  const entries = useMemo(() => entriesOf(paths, closed), [paths, closed]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ENTRY_HEIGHT,
    overscan: 5,
  });

  const current = useCursorValue(cursor, ({ block }) => block?.path);
  // A closed folder stands for the current file in it.
  const currentEntry = entries.findIndex(({ folder, position }) =>
    position === undefined
      ? current !== undefined && folder === folderOf(current) && closed.includes(folder)
      : paths[position] === current,
  );
  const follow = useEffectEvent(() => currentEntry >= 0 && virtualizer.scrollToIndex(currentEntry));
  useEffect(() => void follow(), [current, files.length]);

  function toggle(folder: string) {
    place.setState({
      closedFolders: closed.includes(folder)
        ? closed.filter((other) => other !== folder)
        : [...closed, folder],
    });
  }

  return (
    <nav className={styles.tree} aria-label="Files">
      <Summary />
      <TourChapters />
      <div ref={scroller} className={styles.scroller}>
        <ul style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start, size }) => {
            const { folder = "", position = -1 } = entries[index] ?? {};
            const file = files[position];
            const Chevron = closed.includes(folder) ? ChevronRight : ChevronDown;
            return (
              <li key={file?.path ?? `${folder}/ ${index}`} style={{ top: start, height: size }}>
                {file ? (
                  <FileEntry
                    file={file}
                    current={index === currentEntry}
                    drafts={unsent.filter((it) => it.file === file.path).length}
                  />
                ) : (
                  <button
                    type="button"
                    className={styles.folder}
                    title={folder}
                    aria-current={index === currentEntry}
                    aria-expanded={!closed.includes(folder)}
                    onClick={() => toggle(folder)}
                  >
                    <Chevron size={12} />
                    <span>
                      <bdi>{withSigns(folder)}</bdi>
                    </span>
                  </button>
                )}
              </li>
            );
          })}
        </ul>
      </div>
    </nav>
  );
}

/** Shows the progress of the whole diff, whatever the filter or scope, because a verdict covers all of it. */
function Summary() {
  const { whole, filter, viewport } = useReview();
  const progress = useMemo(() => progressInFiles(whole.files), [whole.files]);
  const { total, unread } = progress;

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent) || (event.key !== "Escape" && event.key !== "Enter")) return;
    if (event.key === "Escape") filter.set("");
    // With no file shown there is no list to take the focus, and the field must not keep it.
    filter.field.current?.blur();
    viewport.list.current?.focus();
  }

  return (
    <div className={styles.summary}>
      <p>
        <b>{`${total - unread} of ${total} decided`}</b>
        <LineCounts {...whole.counts} />
      </p>
      <ProgressBar counts={progress} />
      <Input
        ref={filter.field}
        className={styles.filter}
        aria-label="Filter files"
        placeholder="Filter files"
        title="Words in the path. !word leaves files out  F"
        value={filter.text}
        onChange={(event) => filter.set(event.target.value)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

const STATUS_NAMES: Partial<Record<DiffFile["status"], string>> = { added: "new", deleted: "deleted" };

function FileEntry({ file, current, drafts }: { file: PagedFile; current: boolean; drafts: number }) {
  const { task, cursor, selection, views, layout, viewport } = useReview();
  const { path } = file;
  const threads = openThreads(task).filter((thread) => thread.file === path).length;

  function open() {
    if (!layout.blocks.some((block) => block.path === path))
      views.set(path, { showAccepted: true, showGrouped: true });
    selection.clear();
    cursor.goToFile(path);
    viewport.list.current?.focus();
  }

  return (
    <button
      type="button"
      className={styles.file}
      title={path}
      aria-current={current}
      data-nested={path.includes("/")}
      onClick={open}
    >
      <FileLabel file={file} drafts={drafts} threads={threads} />
    </button>
  );
}

type LabelProps = { file: PagedFile; drafts: number; threads: number };

/** It doesn't read the review, so a decision renders only the label of its own file. */
const FileLabel = memo(function FileLabel({ file, drafts, threads }: LabelProps) {
  const { accepted, rejected, unread, total } = progressInFile(file);
  const note = file.generated
    ? "generated"
    : (STATUS_NAMES[file.status] ?? (total > 0 && `${total - unread}/${total}`));

  return (
    <>
      {total === 0 && <Minus size={12} />}
      {unread > 0 && <Circle size={10} strokeWidth={3.5} data-tone="accent" aria-label="Undecided" />}
      {unread === 0 && accepted > 0 && (
        <Check
          size={13}
          data-tone={rejected > 0 ? "bad" : "good"}
          aria-label={rejected > 0 ? "Partly rejected" : "Accepted"}
        />
      )}
      {unread === 0 && accepted === 0 && rejected > 0 && (
        <X size={13} data-tone="bad" aria-label="Rejected" />
      )}
      <span className={styles.name}>{withSigns(nameOf(file.path))}</span>
      {drafts > 0 && <Pencil size={12} data-tone="waiting" aria-label={plural(drafts, "unsent comment")} />}
      {threads > 0 && <MessageSquare size={12} aria-label={plural(threads, "open thread")} />}
      <span className={styles.note}>{note}</span>
    </>
  );
});
