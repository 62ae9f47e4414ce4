import { memo } from "react";
import type { DiffFile } from "../../api/types";
import { FindingNote } from "../../audit/FindingNote";
import { classes } from "../../components/classes";
import { placeName } from "../../threads/Quote";
import { Thread } from "../../threads/Thread";
import { FindingActions, FindingCard } from "../../workflows/FindingCard";
import type { Row, RowOf } from "../model/rows";
import { useReview } from "../state/useReview";
import { BlockHeader } from "./BlockHeader";
import { CodeRow } from "./CodeRow";
import { FileHeader } from "./FileHeader";
import { ImageDiff } from "./ImageDiff";
import { DraftNote, ReasonNote } from "./Notes";
import styles from "./RowView.module.css";
import { AcceptedStrip, EditedStrip, FoldedStrip, GapStrip } from "./Strips";

/** Any row, between the sides of its file's card. Scrolling doesn't draw it again. */
export const RowView = memo(function RowView({ row }: { row: Row }) {
  const { cursor } = useReview();
  const { block, file, kind } = row;
  if (kind === "end") return <div className={styles.end} />;
  const frame = kind === "file" ? styles.top : file ? styles.sides : styles.loose;
  return (
    <div
      className={classes(frame, block !== null && block === cursor.block && styles.current)}
      onClickCapture={() => block && cursor.rest(block)}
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
        <FindingNote task={task} finding={finding} namesPlace={namesPlace} canWaive={canDecide} />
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
      return row.block && <BlockHeader block={row.block} file={file} />;
    case "gap":
      return <GapStrip gap={row.gap} file={file} />;
    case "folded":
      return <FoldedStrip file={file} />;
    case "accepted":
      return <AcceptedStrip row={row} file={file} />;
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
