// The reader's place in the address, so that a link leads to a hunk.

import type { DiffQuery } from "../../../api/client";
import {
  type Place,
  type PlaceStore,
  scopeKey,
  UNFOLDED,
  updateFileView,
  updateView,
} from "../../../state/place";
import type { DiffSearch } from "../../../state/router";
import type { Position } from "./useCursor";

const SCRIPT_BEGAN = Date.now();
/** How far the browser's record of the address may lag behind the page's. */
const ADDRESS_LAG_MS = 1000;

const keyOf = ({ since, from, to, file, hunk, line, alone }: DiffSearch) =>
  JSON.stringify({ since, from, to, file, hunk, line, alone });

export function addressOf({ sinceReview, from, to }: DiffQuery, { block, hunk }: Position): DiffSearch {
  const changes = block && !block.unloaded ? block.changes : [];
  const change = changes.find((it) => it.hunk === hunk) ?? changes[0];
  return {
    since: sinceReview ? "review" : undefined,
    from,
    to,
    file: block?.path,
    hunk: change?.hunk.id,
    line: change?.newFirst,
    alone: hunk ? 1 : undefined,
  };
}

export const noteAddress = (place: PlaceStore, search: DiffSearch) =>
  place.setState(({ address }) => ({ address: keyOf(search), replaced: { address, at: Date.now() } }));

/** A page runs on for a moment after a reload has begun, so it may replace the address that is being loaded. */
function wasReplacedDuringReload({ replaced }: Place, address: string): boolean {
  if (replaced?.address !== address) return false;
  return performance.timeOrigin - ADDRESS_LAG_MS < replaced.at && replaced.at < SCRIPT_BEGAN;
}

/** Goes to the place in `search`, unless the reader's own moves have put it there. Returns whether it did. */
export function followLink(place: PlaceStore, search: DiffSearch): boolean {
  const address = keyOf(search);
  if (address === keyOf({}) || address === place.getState().address) return false;
  if (wasReplacedDuringReload(place.getState(), address)) return false;
  const { since, from, to, file, hunk, line, alone } = search;
  const scope: DiffQuery = since ? { sinceReview: true } : { ...(from && { from }), ...(to && { to }) };
  if (file) {
    updateFileView(place, scopeKey(scope), file, () => UNFOLDED);
    const cursor = { path: file, hunk, line, alone: alone !== undefined };
    updateView(place, scopeKey(scope), { cursor, sight: undefined, selection: undefined });
  }
  place.setState({ address, scope, filter: "", beforeFilter: undefined });
  return true;
}
