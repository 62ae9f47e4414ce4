import { Ellipsis } from "lucide-react";
import { connection } from "../../../api/connection";
import type { DiffFile, Hunk } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Button } from "../../../kit/Button";
import { Menu, MenuItem, MenuSeparator } from "../../../kit/Menu";
import { copyText } from "../../../lib/clipboard";
import { withSigns } from "../../../lib/invisible";
import { href } from "../../../state/route";
import { type Block, hasLines } from "../model/blocks";
import { idsOf, isRead, needsDecision } from "../model/decisions";
import { lookUpIn } from "../names/lookUp";
import { addressOf } from "../state/address";
import { makeRule } from "../state/makeRule";
import { useCursorValue } from "../state/useCursor";
import { CONTEXT_STEP } from "../state/useFileViews";
import { useReview } from "../state/useReview";
import { afterMenu } from "./afterMenu";
import { DecisionBadges } from "./DecisionBadges";
import { EvidenceMark } from "./EvidenceMark";
import styles from "./Headers.module.css";
import { headerButton } from "./headerButton";
import { Origin } from "./Origin";

type Props = { block: Block; file: DiffFile };

const NOT_A_HUNK =
  "This differs between the two revisions, but is not one of the task's hunks: it undoes a change, or is part of a larger one. Decide it under All changes.";
const UNDONE = "The task no longer has the change that was here, so there is nothing to decide.";

export function BlockHeader({ block, file }: Props) {
  const { task, scope, cursor, actions, fresh, canDecide } = useReview();
  const [{ hunk: first, lines }] = block.changes;
  const isCurrent = useCursorValue(cursor, (position) => position.block === block);
  const cursorHunk = useCursorValue(cursor, (position) =>
    position.block === block ? position.hunk : undefined,
  );
  const hunks = cursorHunk ? [cursorHunk] : block.hunks;
  const waiting = hunks.filter(needsDecision);
  const decided = hunks.filter((hunk) => hunk.decidable && isRead(hunk));

  return (
    <fieldset
      className={styles.block}
      aria-label={`Change at ${file.path}:${block.changes[0].newFirst}`}
      aria-current={isCurrent}
    >
      <span className={styles.about}>
        {first.label ? (
          <span className={styles.label} title={first.label}>
            {withSigns(first.label)}
          </span>
        ) : (
          lines.heading && <code>{withSigns(lines.heading)}</code>
        )}
        <EvidenceMark hunks={idsOf(hunks)} />
        {block.hunks.some((hunk) => fresh.has(hunk.id) && needsDecision(hunk) && !hunk.sinceAccepted) && (
          <Badge tone="accent">New</Badge>
        )}
        {block.hunks.every((hunk) => hunk.whitespaceOnly) ? (
          <Badge>Whitespace only</Badge>
        ) : (
          block.hunks.some((hunk) => hunk.whitespaceOnly) && <Badge>Partly whitespace</Badge>
        )}
        <DecisionBadges hunks={block.hunks} />
        {block.hunks.some((hunk) => hunk.unchanged) && <Badge>As at your last review</Badge>}
        {block.hunks.some((hunk) => hunk.hasEscapes) && (
          <Badge tone="waiting">Not UTF-8: such bytes show as \xNN</Badge>
        )}
        {!first.decidable && scope.sinceReview && <Badge title={UNDONE}>Undone</Badge>}
        {!first.decidable && !scope.sinceReview && <Badge title={NOT_A_HUNK}>Not a hunk by itself</Badge>}
        {cursorHunk && (
          <span>
            hunk {block.hunks.indexOf(cursorHunk) + 1} of {block.hunks.length}
          </span>
        )}
      </span>
      <span className={styles.controls}>
        {/* What comes with the cursor is on the left, where it moves none of the other buttons. */}
        {isCurrent && first.decidable && task.agent && <Origin hunk={(cursorHunk ?? first).id} />}
        {isCurrent && (
          <Menu
            trigger={
              <Button variant="quiet" size="small" aria-label="More for this change">
                <Ellipsis size={14} />
              </Button>
            }
          >
            <BlockItems block={block} file={file} hunks={hunks.filter((hunk) => hunk.decidable)} />
          </Menu>
        )}
        {canDecide && waiting.length > 0 && (
          <>
            <Button {...headerButton("a", isCurrent)} onClick={() => actions.decide(waiting, "accepted")}>
              Accept
            </Button>
            <Button {...headerButton("r", isCurrent)} onClick={() => actions.decide(waiting, "rejected")}>
              Reject
            </Button>
          </>
        )}
        {task.status !== "deleted" && (isCurrent || waiting.length > 0) && (
          <Button {...headerButton("c", isCurrent)} onClick={() => actions.commentOnBlock(block, hunks)}>
            Comment
          </Button>
        )}
        {canDecide && waiting.length === 0 && <DecidedButtons path={file.path} decided={decided} />}
      </span>
    </fieldset>
  );
}

/** The buttons for hunks that are already decided. */
function DecidedButtons({ path, decided }: { path: string; decided: Hunk[] }) {
  const { actions, reasons } = useReview();
  const unexplained = decided.filter((hunk) => hunk.decision === "rejected" && !hunk.reason);
  if (decided.length === 0) return null;
  return (
    <>
      {unexplained.length > 0 && (
        <Button variant="quiet" size="small" onClick={() => reasons.askWhy(path, unexplained)}>
          Say why
        </Button>
      )}
      <Button
        variant="quiet"
        size="small"
        className={styles.keyed}
        keyHint="x"
        onClick={() => actions.decide(decided, "pending")}
      >
        Reset
      </Button>
    </>
  );
}

function BlockItems({ block, file, hunks }: Props & { hunks: Hunk[] }) {
  const review = useReview();
  const { task, scope, cursor, actions, reasons, views, canDecide } = review;
  const edited = hunks.filter((hunk) => hunk.sinceAccepted);
  const hasContext = file.newBlob && block.changes.some(hasLines);

  async function copyLink() {
    // The window's own address opens nowhere else, so the link is to the engine.
    const { url } = await connection();
    copyText(`${url}/${href.task(task, "changes", addressOf(scope, cursor.position()))}`, "the link");
  }

  return (
    <>
      {canDecide && hunks.length > 0 && (
        <>
          <MenuItem onSelect={() => actions.decide(hunks, "accepted")}>Accept all of it</MenuItem>
          <MenuItem keyHint="w" onSelect={afterMenu(() => reasons.askWhy(file.path, hunks))}>
            Reject with a reason…
          </MenuItem>
          {hunks.some((hunk) => hunk.divisible) && (
            <MenuItem keyHint="i" onSelect={afterMenu(() => actions.edit(block, hunks))}>
              Edit the lines
            </MenuItem>
          )}
          {edited.length > 0 && (
            <MenuItem onSelect={() => actions.decide(edited, "rejected", { entirely: true })}>
              Reject the accepted version too
            </MenuItem>
          )}
        </>
      )}
      <MenuItem keyHint="Shift+W" onSelect={afterMenu(() => makeRule(review, block))}>
        Make a standing rule…
      </MenuItem>
      <MenuSeparator />
      {hasContext && (
        <>
          <MenuItem keyHint="e" onSelect={() => views.expandAround(block, CONTEXT_STEP)}>
            Show more context
          </MenuItem>
          <MenuItem onSelect={() => views.expandAround(block, file.newLineCount)}>
            Show the whole file
          </MenuItem>
        </>
      )}
      <MenuItem keyHint="d" onSelect={afterMenu(() => lookUpIn(review, block))}>
        Find definitions and callers…
      </MenuItem>
      {task.worktree && file.newBlob && (
        <MenuItem keyHint="o" onSelect={() => actions.openInEditor(file.path, block.changes[0].newFirst)}>
          Open in editor
        </MenuItem>
      )}
      <MenuItem onSelect={copyLink}>Copy a link to it</MenuItem>
    </>
  );
}
