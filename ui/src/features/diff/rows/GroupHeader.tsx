import { useMemo } from "react";
import type { Decision, GroupKind } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Button } from "../../../kit/Button";
import { plural } from "../../../lib/format";
import type { Lead } from "../model/aids";
import type { Block } from "../model/blocks";
import { decisionsOn } from "../model/groups";
import { useCursorValue } from "../state/useCursor";
import { useReview } from "../state/useReview";
import { EvidenceMark } from "./EvidenceMark";
import styles from "./Headers.module.css";
import { headerButton } from "./headerButton";

const KINDS: Record<GroupKind, string> = { repeated: "Repeated", moved: "Moved", format: "Formatting" };

/** The header of a block that stands for a whole group. */
export function GroupHeader({ block, lead: { group, isOpen } }: { block: Block; lead: Lead }) {
  const { diff, cursor, actions, aids, canDecide } = useReview();
  const isCurrent = useCursorValue(cursor, (position) => position.block === block);
  const decisions = useMemo(() => [...decisionsOn(group, diff.files).values()], [group, diff.files]);
  const count = (wanted: Decision) => decisions.filter((decision) => decision === wanted).length;
  const share = (wanted: Decision) =>
    count(wanted) < decisions.length ? ` · ${count(wanted)} of ${decisions.length}` : "";

  return (
    <fieldset
      className={styles.block}
      aria-label={`${KINDS[group.kind]} group in ${block.path}`}
      aria-current={isCurrent}
    >
      <span className={styles.about}>
        <Badge tone="accent">{KINDS[group.kind]}</Badge>
        <span className={styles.label}>
          {plural(group.hunkIds.length, "hunk")} in {plural(group.files.length, "file")}
        </span>
        <EvidenceMark hunks={group.hunkIds} />
        {count("accepted") > 0 && <Badge tone="good">Accepted{share("accepted")}</Badge>}
        {count("rejected") > 0 && <Badge tone="bad">Rejected{share("rejected")}</Badge>}
      </span>
      <span className={styles.controls}>
        <Button
          {...headerButton("Shift+G", isCurrent)}
          aria-expanded={isOpen}
          onClick={() => aids.toggleGroup(group)}
        >
          {isOpen ? "Fold" : "Show all"}
        </Button>
        {canDecide && count("pending") > 0 && (
          <>
            <Button {...headerButton("a", isCurrent)} onClick={() => actions.decideGroup(group, "accepted")}>
              Accept {count("pending")}
            </Button>
            <Button {...headerButton("r", isCurrent)} onClick={() => actions.decideGroup(group, "rejected")}>
              Reject {count("pending")}
            </Button>
          </>
        )}
        {canDecide && count("pending") === 0 && (
          <Button
            {...headerButton("x", isCurrent)}
            variant="quiet"
            onClick={() => actions.decideGroup(group, "pending")}
          >
            Reset
          </Button>
        )}
      </span>
    </fieldset>
  );
}
