// The keys of the drafts that would become comments. A key says where its comment goes, so that is stored with it.

import type { CommentId, HunkId, NewComment, Side } from "../api/types";

/** The file and lines that an unsent comment is about. */
export interface DraftPlace {
  file: string;
  revision: number;
  /** Null for the file as a whole. */
  lines: { side: Side; first: number; last: number; code: string } | null;
  /** Set if the text is the reason for rejecting this hunk. */
  reasonFor?: HunkId;
  /** Set if the text is the new lines for this hunk. */
  editOf?: HunkId;
}

export const TASK_COMMENT_KEY = "task:comment";

export const replyKey = (thread: CommentId) => `reply:${thread}`;

/** The start of the key of any reason for rejecting `hunk`. */
export const reasonPrefix = (hunk: HunkId) => `reason:${hunk}`;

export const editPrefix = (hunk: HunkId) => `edit:${hunk}`;

export function draftKey({ file, revision, lines, reasonFor, editOf }: DraftPlace) {
  const place = JSON.stringify([file, revision, lines]);
  if (editOf) return editPrefix(editOf) + place;
  return (reasonFor ? reasonPrefix(reasonFor) : "inline:") + place;
}

export function draftPlace(key: string): DraftPlace | null {
  const [, reasonFor, editOf, json] = /^(?:inline:|reason:(\w+)|edit:(\w+))(\[.*)$/s.exec(key) ?? [];
  if (!json) return null;
  try {
    const [file, revision, lines] = JSON.parse(json);
    const isPlace = typeof file === "string" && typeof revision === "number";
    return isPlace ? { file, revision, lines: lines ?? null, reasonFor, editOf } : null;
  } catch {
    return null;
  }
}

/** Where the draft would go as a comment. Undefined if it is another kind of draft, such as a commit message. */
export function addressOfDraft(key: string): Omit<NewComment, "text"> | undefined {
  const place = draftPlace(key);
  if (place?.editOf) return undefined;
  if (place) {
    const { file, revision, lines } = place;
    return { file, revision, side: lines?.side, line: lines?.first, endLine: lines?.last };
  }
  if (key.startsWith("reply:")) return { replyTo: Number(key.slice("reply:".length)) };
  return key === TASK_COMMENT_KEY || key.startsWith("reason:") ? {} : undefined;
}
