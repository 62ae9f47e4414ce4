import { ChevronDown, ChevronRight, Ellipsis } from "lucide-react";
import { useMemo } from "react";
import type { PagedFile } from "../../../api/pagedDiff";
import type { DiffFile } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Button } from "../../../kit/Button";
import { LineCounts } from "../../../kit/LineCounts";
import { Menu, MenuItem, MenuSeparator } from "../../../kit/Menu";
import { classes } from "../../../lib/classes";
import { copyText } from "../../../lib/clipboard";
import { withSigns } from "../../../lib/invisible";
import { distinct, idsOf, isRead, needsDecision, progressInFile } from "../model/decisions";
import { lineCountsOf } from "../model/files";
import { useReview } from "../state/useReview";
import { afterMenu } from "./afterMenu";
import { DecisionBadges } from "./DecisionBadges";
import { EvidenceMark } from "./EvidenceMark";
import styles from "./Headers.module.css";

export function FileHeader({ file, open }: { file: PagedFile; open: boolean }) {
  const { views, actions, canDecide } = useReview();
  const { path, oldPath, hunks } = file;
  const { unread, total } = progressInFile(file);
  const counts = useMemo(() => lineCountsOf(file), [file]);
  const name = withSigns(oldPath ? `${oldPath} → ${path}` : path);
  const Chevron = open ? ChevronDown : ChevronRight;

  return (
    <header className={classes(styles.file, open && styles.open)}>
      <h3 className={styles.name}>
        <button
          type="button"
          aria-expanded={open}
          title={name}
          onClick={() => views.set(path, { open: !open })}
        >
          <Chevron size={14} />
          <code>
            <bdi>{name}</bdi>
          </code>
        </button>
      </h3>
      {counts.additions + counts.deletions > 0 && <LineCounts {...counts} />}
      {file.protected && <Badge tone="waiting">Protected: only you can approve</Badge>}
      {!open && <EvidenceMark hunks={idsOf(distinct(hunks))} />}
      {!open && <DecisionBadges hunks={hunks} />}
      <span className={styles.controls}>
        {canDecide && unread > 0 && !file.unloaded && (
          <Button
            variant="quiet"
            size="small"
            onClick={() => actions.decide(hunks.filter(needsDecision), "accepted")}
          >
            {unread === total ? "Accept file" : "Accept the rest"}
          </Button>
        )}
        <Menu
          trigger={
            <Button variant="quiet" size="small" aria-label={`More for ${name}`}>
              <Ellipsis size={14} />
            </Button>
          }
        >
          <FileItems file={file} />
        </Menu>
      </span>
    </header>
  );
}

function FileItems({ file: { path, hunks, newBlob } }: { file: DiffFile }) {
  const { task, actions, reasons, canDecide } = useReview();
  const decidable = distinct(hunks.filter((hunk) => hunk.decidable));
  return (
    <>
      {canDecide && decidable.length > 0 && (
        <>
          <MenuItem onSelect={() => actions.decide(decidable, "rejected")}>
            Reject the file's changes
          </MenuItem>
          <MenuItem onSelect={afterMenu(() => reasons.askWhy(path, decidable, { wholly: true }))}>
            Reject them with a reason…
          </MenuItem>
          <MenuItem
            disabled={!hunks.some(isRead)}
            onSelect={() => actions.decide(hunks.filter(isRead), "pending")}
          >
            Reset the file's decisions
          </MenuItem>
        </>
      )}
      <MenuSeparator />
      {task.status !== "deleted" && (
        <MenuItem onSelect={afterMenu(() => actions.commentOn(path, []))}>Comment on the file</MenuItem>
      )}
      {task.worktree && newBlob && (
        <MenuItem onSelect={() => actions.openInEditor(path)}>Open in editor</MenuItem>
      )}
      <MenuItem onSelect={() => copyText(path, "the path")}>Copy the path</MenuItem>
    </>
  );
}
