import { memo } from "react";
import type { DiffFile } from "../../../api/types";
import { classes } from "../../../lib/classes";
import { FindingActions, FindingCard } from "../../../widgets/findings/FindingCard";
import { placeName } from "../../../widgets/threads/Quote";
import { Thread } from "../../../widgets/threads/Thread";
import type { Row, RowOf } from "../model/rows";
import { useCursorValue } from "../state/useCursor";
import { useReview } from "../state/useReview";
import { ChapterNote, GroupedStrip, GroupNote, MoveStrip } from "./AidRows";
import { AuditFindingNote } from "./AuditFindingNote";
import { BlockHeader } from "./BlockHeader";
import { CodeRow } from "./CodeRow";
import { FileHeader } from "./FileHeader";
import { GroupHeader } from "./GroupHeader";
import { HunkEditor } from "./HunkEditor";
import { ImageDiff } from "./ImageDiff";
import { DraftNote, ReasonNote, UnsentReasonNote } from "./Notes";
import { RejectedElsewhereNote } from "./RejectedElsewhereNote";
import styles from "./RowView.module.css";
import { AcceptedStrip, EditedStrip, FilteredStrip, FoldedStrip, GapStrip } from "./Strips";

/** Any row, inside the frame of its file's card. Scrolling doesn't render it again. */
export const RowView = memo(function RowView({ row }: { row: Row }) {
  const { cursor } = useReview();
  const { block, file, kind } = row;
  // DiffList draws one bar beside all the lines of the cursor's block. Only a header or a folded file draws its own.
  const drawsBar = kind === "block" || block?.folded === true;
  const hasBar = useCursorValue(cursor, (position) => drawsBar && position.block === block);
  if (kind === "end") return <div className={styles.end} />;

  let frame = styles.sides;
  if (kind === "file") frame = styles.top;
  else if (!file) frame = styles.loose;
  return (
    <div
      className={classes(frame, hasBar && styles.current)}
      onClickCapture={() => block && cursor.moveWithoutScrolling(block)}
    >
      <Content row={row} />
    </div>
  );
});

const isOnWholeFile = ({ file, root }: RowOf<"thread">) => file !== null && root.original?.line === null;

function Content({ row }: { row: Row }) {
  const { task, canDecide } = useReview();
  if (row.kind === "finding") {
    const { finding, detached, file } = row;
    const namesPlace = file === null || (detached && finding.line !== null);
    return (
      <div className={classes(styles.note, !detached && styles.underCode)}>
        <AuditFindingNote task={task} finding={finding} namesPlace={namesPlace} canWaive={canDecide} />
      </div>
    );
  }
  if (row.kind === "rejectedElsewhere") {
    return (
      <div className={classes(styles.note, styles.underCode)}>
        <RejectedElsewhereNote task={task} rejection={row.rejection} />
      </div>
    );
  }
  if (row.kind === "placed") {
    const { run, finding, file, line } = row.placed;
    return (
      <div className={classes(styles.note, !row.detached && styles.underCode)}>
        <FindingCard
          finding={finding}
          place={row.detached && placeName(file ?? finding.file, line, null)}
          actions={<FindingActions run={{ project: task.project, id: run }} finding={finding} />}
        />
      </div>
    );
  }
  if (row.kind === "draft" && row.place.editOf) {
    return (
      <div className={styles.note}>
        <HunkEditor place={row.place} />
      </div>
    );
  }
  if (row.kind === "draft" && row.place.reasonFor) {
    return (
      <div className={classes(styles.note, row.block !== null && styles.underCode)}>
        <UnsentReasonNote place={row.place} block={row.block} />
      </div>
    );
  }
  if (row.kind === "thread" || row.kind === "draft") {
    return (
      <div className={classes(styles.note, !row.detached && styles.underCode)}>
        {row.kind === "thread" ? (
          <Thread task={task} root={row.root} underCode={!row.detached || isOnWholeFile(row)} />
        ) : (
          <DraftNote place={row.place} detached={row.detached} />
        )}
      </div>
    );
  }
  return row.file && <FileContent row={row} file={row.file} />;
}

function FileContent({ row, file }: { row: Row; file: DiffFile }) {
  switch (row.kind) {
    case "lines":
      return <CodeRow row={row} file={file} />;
    case "file":
      return <FileHeader file={file} open={row.open} />;
    case "block":
      if (row.block?.lead) return <GroupHeader block={row.block} lead={row.block.lead} />;
      return row.block && <BlockHeader block={row.block} file={file} />;
    case "group":
      return <GroupNote group={row.lead.group} />;
    case "grouped":
      return <GroupedStrip row={row} file={file} />;
    case "move":
      return <MoveStrip note={row} file={file} />;
    case "chapter":
      return <ChapterNote mark={row.mark} />;
    case "gap":
      return <GapStrip gap={row.gap} file={file} />;
    case "folded":
      return <FoldedStrip file={file} />;
    case "accepted":
      return <AcceptedStrip row={row} file={file} />;
    case "filtered":
      return <FilteredStrip count={row.count} />;
    case "edited":
      return <EditedStrip row={row} file={file} />;
    case "image":
      return <ImageDiff change={row.change} file={file} />;
    case "reason":
      return (
        <div className={classes(styles.note, styles.underCode)}>
          <ReasonNote hunk={row.hunk} block={row.block} />
        </div>
      );
    default:
      return null;
  }
}
