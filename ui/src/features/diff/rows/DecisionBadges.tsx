import { PERSON } from "../../../api/client";
import type { Hunk } from "../../../api/types";
import { Badge, type Tone } from "../../../kit/Badge";
import { plural } from "../../../lib/format";
import { distinct, sizeOf } from "../model/decisions";

function badgeOf({ decision, decidedBy, returned, rejectedLines }: Hunk): [string, Tone] | null {
  if (decision === "pending") return null;
  const by = decidedBy === PERSON ? "" : ` by ${decidedBy}`;
  if (returned) return [`Rejected${by} before, and back`, "bad"];
  if (rejectedLines)
    return [`${plural(sizeOf(rejectedLines), "line")} rejected${by}, the rest accepted`, "bad"];
  if (decision === "rejected") return [`Rejected${by}`, "bad"];
  // An agent's acceptance is advice, so it doesn't look like the person's.
  return [`Accepted${by}`, by ? "neutral" : "good"];
}

/** A badge for each kind of decision among these hunks. It has a count unless all the hunks share it. */
export function DecisionBadges({ hunks }: { hunks: Hunk[] }) {
  const decidable = distinct(hunks.filter((hunk) => hunk.decidable));
  const badges = new Map<string, { tone: Tone; count: number }>();
  for (const [title, tone] of decidable.map(badgeOf).filter((badge) => badge !== null)) {
    badges.set(title, { tone, count: (badges.get(title)?.count ?? 0) + 1 });
  }
  return [...badges].map(([title, { tone, count }]) => (
    <Badge key={title} tone={tone}>
      {count === decidable.length ? title : `${title} · ${count} of ${decidable.length}`}
    </Badge>
  ));
}
