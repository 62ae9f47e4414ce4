// Rejecting with a reason. The reason is a draft at its hunk's place, so it outlasts its field and the hunk.

import { useStore } from "zustand";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { Decide, Hunk, Task } from "../../../api/types";
import { plural } from "../../../lib/format";
import { draftKey, reasonPrefix } from "../../../state/draftKeys";
import { knownDraft, knownDraftKeys, saveDraft } from "../../../state/drafts";
import type { PlaceStore, ReasonPrompt } from "../../../state/place";
import { postDraft } from "../../../widgets/threads/sending";
import { changesOf } from "../model/blocks";
import { hunksOf, idsOf, rejectionsOf } from "../model/decisions";
import type { Layout } from "../model/layout";
import { placeOn } from "../model/places";
import { changedLines } from "../model/rows";
import type { Cursor } from "./useCursor";
import type { Diffs } from "./useDiffs";
import type { LineSelection } from "./useSelection";
import type { Viewport } from "./useViewport";

interface Parts {
  task: Task;
  place: PlaceStore;
  diff: PagedDiff;
  layout: Layout;
  decide: Diffs["decide"];
  cursor: Cursor;
  selection: LineSelection;
  viewport: Viewport;
}

interface Asking {
  movesOn?: boolean;
  /** Rejects all of a hunk that is rejected in part. */
  wholly?: boolean;
  /** The reason to start from. */
  text?: string;
}

export function useReasons({ task, place, diff, layout, decide, cursor, selection, viewport }: Parts) {
  const prompt = useStore(place, (state) => state.reasonPrompt);
  // A group may have members in files that have not been read.
  const isMember = (id: string) => diff.aids?.groups.some(({ hunkIds }) => hunkIds.includes(id));
  const findHunk = (id: string | undefined) => hunksOf(diff.files).find((hunk) => hunk.id === id);

  /** The draft that was begun for this hunk, or for one that was edited into it. Otherwise a new one. */
  function keyFor(path: string, hunk: Hunk) {
    const own = knownDraftKeys(task).find((key) => key.startsWith(reasonPrefix(hunk.id)));
    const inherited = layout.rows.find(
      (row) =>
        row.kind === "draft" &&
        row.place.reasonFor &&
        row.block?.hunks.includes(hunk) &&
        !findHunk(row.place.reasonFor),
    );
    const lines =
      hunk.kind === "lines" ? changesOf(hunk, false).flatMap((change) => changedLines(change).flat()) : [];
    return own ?? inherited?.key ?? draftKey({ ...placeOn(path, lines, diff), reasonFor: hunk.id });
  }

  function ask(path: string, hunk: Hunk, rest: Omit<ReasonPrompt, "draftKey">, text?: string) {
    const key = keyFor(path, hunk);
    if (text && !knownDraft(task, key)) saveDraft(task, { key, text });
    place.setState({ reasonPrompt: { ...rest, draftKey: key } });
  }

  function close() {
    place.setState({ reasonPrompt: undefined });
    viewport.list.current?.focus();
  }

  return {
    prompt,
    ask,

    /** Whether a hunk that the open prompt is about has been edited since. */
    isOutdated: ({ decisions }: ReasonPrompt) =>
      decisions.some(({ hunks = [] }) => !hunks.every((id) => isMember(id) || findHunk(id))),

    askWhy(path: string, hunks: Hunk[], { movesOn = false, wholly = false, text }: Asking = {}) {
      const decisions: Decide[] = wholly
        ? [{ decision: "rejected", hunks: idsOf(hunks) }]
        : rejectionsOf(hunks).map((decision) => ({ ...decision, revision: diff.revision }));
      const subject = `${plural(hunks.length, "hunk")} in ${path}`;
      if (hunks[0]) ask(path, hunks[0], { subject, decisions, movesOn }, text);
    },

    dismiss({ draftKey: key, decisions }: ReasonPrompt) {
      // A reason that was opened and left as it is has nothing unsent in it.
      if (knownDraft(task, key) === findHunk(decisions[0]?.hunks?.[0])?.reason)
        saveDraft(task, { key, text: "" });
      close();
    },

    /** The field stays until the engine has the reason, so that a refusal doesn't lose it. */
    async reject({ decisions, movesOn }: ReasonPrompt, reason: string) {
      await decide(decisions.map((decision) => ({ ...decision, reason })));
      close();
      selection.clear();
      if (movesOn) cursor.advance(decisions.flatMap(({ hunks = [] }) => hunks));
    },

    async sendAsComment({ draftKey: key }: ReasonPrompt, text: string) {
      await postDraft(task, key, text);
      close();
    },
  };
}

export type Reasons = ReturnType<typeof useReasons>;
