import { PERSON } from "../../../api/client";
import { openRuleDialog } from "../../../widgets/RuleDialog";
import type { Block } from "../model/blocks";
import type { Review } from "./useReview";

/** Offers a standing rule that begins as the block's reason, or else as the person's last comment on it. */
export function makeRule({ task, layout, cursor }: Review, block: Block) {
  const reason = [...cursor.position().hunks, ...block.hunks].find((hunk) => hunk.reason)?.reason;
  const comments = layout.rows.flatMap((row) =>
    row.kind === "thread" && row.block === block && row.root.author === PERSON ? [row.root.text] : [],
  );
  openRuleDialog({ project: task.project, from: reason ?? comments.at(-1) });
}
