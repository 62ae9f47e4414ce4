// What the aids mean for each file: which hunks fold, where a group's block goes, and whose chapter a hunk is in.

import type { Aids, CodeMove, Group, HunkId, Side } from "../../../api/types";

export interface FileAids {
  /** The hunks that a group explains. */
  members: ReadonlyMap<HunkId, Group>;
  /** The members that are left out, unless the reader has opened the file's. */
  folded: ReadonlySet<HunkId>;
  /** The groups whose block is in this file, each with the hunk that it stands on. */
  leads: Lead[];
  moves: MoveAt[];
  /** By hunk. Empty unless there is a tour. */
  chapters: ReadonlyMap<HunkId, ChapterMark>;
}

export interface Lead {
  group: Group;
  hunk: HunkId;
  isOpen: boolean;
}

/** One end of a move. */
export interface MoveAt {
  move: CodeMove;
  side: Side;
  isOpen: boolean;
}

/** `chapter` is null for the hunks that the tour leaves out. */
export interface ChapterMark {
  author: string;
  chapter: { number: number; title: string; reason: string } | null;
}

interface Settings {
  foldsGroups: boolean;
  openGroups: readonly string[];
  /** These files get no aids. */
  pinned: readonly string[];
  /** These hunks are shown as ordinary ones, though a group has them. */
  keptOpen?: ReadonlySet<HunkId>;
  /** Whether the file's rows are shown, so that it can hold a group's block. */
  isShown?: (path: string) => boolean;
}

export const endOf = ({ move, side }: Omit<MoveAt, "isOpen">) => (side === "old" ? move.from : move.to);

/** The hunks in `paths` that are in a group `now`, and were not `before`. */
export function newMembers(before: Aids, now: Aids, paths: readonly string[]): HunkId[] {
  const known = new Set(before.groups.flatMap(({ hunkIds }) => hunkIds));
  const files = now.groups.flatMap(({ files }) => files).filter(({ path }) => paths.includes(path));
  return files.flatMap(({ hunkIds }) => hunkIds).filter((id) => !known.has(id));
}

const noAids = () => ({
  members: new Map<HunkId, Group>(),
  folded: new Set<HunkId>(),
  leads: [] as Lead[],
  moves: [] as MoveAt[],
  chapters: new Map<HunkId, ChapterMark>(),
});

export function aidsByFile({ groups, tour }: Aids, settings: Settings): ReadonlyMap<string, FileAids> {
  const pinned = new Set(settings.pinned);
  const byPath = new Map<string, ReturnType<typeof noAids>>();
  function aidsOf(path: string) {
    const aids = byPath.get(path) ?? noAids();
    if (!pinned.has(path)) byPath.set(path, aids);
    return aids;
  }

  for (const group of settings.foldsGroups ? groups : []) {
    const isOpen = settings.openGroups.includes(group.id);
    let hasLead = false;
    for (const { path, hunkIds } of group.files.filter(({ path }) => !pinned.has(path))) {
      for (const id of hunkIds.filter((id) => !settings.keptOpen?.has(id))) {
        aidsOf(path).members.set(id, group);
        if (!isOpen) aidsOf(path).folded.add(id);
        if (hasLead || settings.isShown?.(path) === false) continue;
        aidsOf(path).leads.push({ group, hunk: id, isOpen });
        hasLead = true;
      }
    }
    for (const move of group.moves) {
      aidsOf(move.from.path).moves.push({ move, side: "old", isOpen });
      aidsOf(move.to.path).moves.push({ move, side: "new", isOpen });
    }
  }

  if (tour) {
    const chapters = tour.chapters.map(({ title, reason, files }, index) => ({
      chapter: { number: index + 1, title, reason },
      files,
    }));
    for (const { chapter, files } of [{ chapter: null, files: tour.notMentioned }, ...chapters]) {
      const mark = { author: tour.author, chapter };
      for (const { path, hunkIds } of files) for (const id of hunkIds) aidsOf(path).chapters.set(id, mark);
    }
  }
  return byPath;
}
