import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient } from "./cache";
import { api, type TaskRef } from "./client";
import { keys } from "./keys";
import type { Draft } from "./types";

/** What the engine has not stored yet, by task and key. */
const unsaved = new Map<string, { task: TaskRef; draft: Draft }>();
let saving = false;

const draftId = (task: TaskRef, key: string) => `${task.project}/${task.id}/${key}`;

export const useDrafts = (task: TaskRef) =>
  useQuery({ queryKey: keys.drafts(task), queryFn: () => readDrafts(task) });

/** What was on its way to the engine, when the reading began or ended, is newer than the answer. */
async function readDrafts(task: TaskRef) {
  const onTheWay = () =>
    [...unsaved].flatMap(([id, { draft }]) => (id === draftId(task, draft.key) ? [draft] : []));
  const [before, stored, after] = [onTheWay(), await api.drafts(task), onTheWay()];
  const newest = new Map([...stored, ...before, ...after].map((draft) => [draft.key, draft]));
  return [...newest.values()].filter((draft) => draft.text);
}

/** As far as the page has read them. */
export const knownDraft = (task: TaskRef, key: string) =>
  queryClient.getQueryData<Draft[]>(keys.drafts(task))?.find((draft) => draft.key === key)?.text;

/** Like `useState`, for text that survives a reload. */
export function useDraft(task: TaskRef, key: string): [string, (text: string) => void] {
  const id = draftId(task, key);
  const stored = useDrafts(task).data?.find((draft) => draft.key === key);
  // The cache notifies a tick late, which would throw the caret to the end of a field that relied on it.
  const [typed, setTyped] = useState<{ id: string; text: string }>();
  const text = typed?.id === id ? typed.text : (unsaved.get(id)?.draft.text ?? stored?.text ?? "");
  return [
    text,
    (text) => {
      setTyped({ id, text });
      saveDraft(task, { key, text });
    },
  ];
}

/** Empty text removes the draft. */
export function saveDraft(task: TaskRef, draft: Draft) {
  queryClient.setQueryData<Draft[]>(keys.drafts(task), (drafts) => {
    const others = drafts?.filter(({ key }) => key !== draft.key);
    return others && draft.text ? [...others, draft] : others;
  });
  unsaved.set(draftId(task, draft.key), { task, draft });
  void flushDrafts();
}

/** Saves one at a time, so that older text never lands on newer. */
export async function flushDrafts() {
  if (saving) return;
  saving = true;
  for (const [id, entry] of unsaved) {
    try {
      await api.saveDraft(entry.task, entry.draft);
    } catch {
      // It stays unsaved, for the next keystroke or the next connection.
      continue;
    }
    const newest = unsaved.get(id);
    unsaved.delete(id);
    if (newest && newest !== entry) unsaved.set(id, newest);
  }
  saving = false;
}

addEventListener("pagehide", () => {
  for (const { task, draft } of unsaved.values()) api.saveDraft(task, draft).catch(() => {});
});
