// Where the person's decisions stand on a group, and on the two ends of a move.

import type { PagedFile } from "../../../api/pagedDiff";
import type { Aids, CodeMove, Decision, Group, HunkId, Side } from "../../../api/types";
import { endOf } from "./aids";
import { personsDecisions } from "./decisions";

/** Each member with the person's decision. A file that has not been read has those in its summary. */
export function decisionsOn(group: Group, files: PagedFile[]): Map<HunkId, Decision> {
  const paths = new Set(group.files.map(({ path }) => path));
  const made = new Map(
    files.filter(({ path }) => paths.has(path)).flatMap((file) => [...personsDecisions(file)]),
  );
  return new Map(group.hunkIds.map((id) => [id, made.get(id) ?? "pending"]));
}

export const undecidedIn = (group: Group, files: PagedFile[]) =>
  [...decisionsOn(group, files)].filter(([, decision]) => decision === "pending").map(([id]) => id);

/** The members that accepting or rejecting the group decides: the undecided ones, or all if none is. */
export function restOfGroup(group: Group, files: PagedFile[]): HunkId[] {
  const undecided = undecidedIn(group, files);
  return undecided.length > 0 ? undecided : group.hunkIds;
}

function isRejected(move: CodeMove, side: Side, files: ReadonlyMap<string, PagedFile>) {
  const { path, hunkIds, lines } = endOf({ move, side });
  const file = files.get(path);
  if (file?.unloaded) return hunkIds.some((id) => file.unloaded?.rejected?.includes(id));
  return (file?.hunks ?? []).some(({ id, decision, rejectedLines }) => {
    if (decision !== "rejected" || !hunkIds.includes(id)) return false;
    const numbers = rejectedLines?.[side === "old" ? "removed" : "added"];
    return numbers?.some((line) => lines.first <= line && line <= lines.last) ?? true;
  });
}

/** The moves of which only one end is rejected, and what a verdict would then do to their code. */
export function lopsidedMoves({ groups }: Aids, files: PagedFile[]) {
  const moves = groups.flatMap((group) => group.moves);
  const byPath = new Map(moves.length > 0 ? files.map((file) => [file.path, file]) : []);
  return moves.flatMap((move) => {
    const [stays, neverArrives] = [isRejected(move, "old", byPath), isRejected(move, "new", byPath)];
    return stays === neverArrives ? [] : { move, fate: stays ? ("doubled" as const) : ("lost" as const) };
  });
}
