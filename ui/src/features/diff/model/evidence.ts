// The evidence, arranged for the diff's rows and its filter.

import type { Evidence, HunkId, LineSpan } from "../../../api/types";
import { isGap, markOfHunk, markOfTest } from "../../../widgets/evidence/marks";

/** The hunks with gaps, by path. */
export type Gaps = ReadonlyMap<string, ReadonlySet<HunkId>>;

export const NO_GAPS: Gaps = new Map();

/**
 * `known` with the gaps of `evidence` added, or `known` itself if it has them all. A test is not tied to a hunk, so
 * a weakened or hollow one brings in every hunk of its file.
 */
export function withGaps(known: Gaps, { hunks, tests, hollow }: Evidence): Gaps {
  const ofTests = new Set(tests.filter((test) => isGap(markOfTest(test, hollow))).map(({ path }) => path));
  const fresh = hunks.filter(
    (hunk) => (ofTests.has(hunk.path) || isGap(markOfHunk(hunk))) && !known.get(hunk.path)?.has(hunk.id),
  );
  if (fresh.length === 0) return known;
  const gaps = new Map([...known].map(([path, ids]) => [path, new Set(ids)]));
  for (const { path, id } of fresh) gaps.set(path, (gaps.get(path) ?? new Set<HunkId>()).add(id));
  return gaps;
}

export const hunkCountIn = (gaps: Gaps) => [...gaps.values()].reduce((sum, ids) => sum + ids.size, 0);

export const isWithin = (spans: LineSpan[] | undefined, line: number) =>
  spans?.some(({ first, last }) => first <= line && line <= last) ?? false;
