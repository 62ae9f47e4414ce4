// Files that were chosen and not yet sent. They are too large for localStorage, so they are kept in IndexedDB.

import { del, entries, set } from "idb-keyval";
import { createStore, useStore } from "zustand";

export type ChosenFile = { key: number; file: File };

const NONE: ChosenFile[] = [];

const files = createStore<Record<string, ChosenFile[]>>(() => ({}));

// Where IndexedDB fails, as in some private windows, files last until the page is closed.
const ignore = () => {};

export async function loadDraftFiles() {
  const stored = await entries<string, ChosenFile[]>().catch(ignore);
  files.setState((chosenMeanwhile) => ({ ...Object.fromEntries(stored ?? []), ...chosenMeanwhile }));
}

/** Like `useState`, for the files of the form or field called `name`. */
export function useDraftFiles(name: string) {
  const chosen = useStore(files, (all) => all[name] ?? NONE);
  function update(change: (before: ChosenFile[]) => ChosenFile[]) {
    const next = change(files.getState()[name] ?? NONE);
    files.setState({ [name]: next });
    (next.length > 0 ? set(name, next) : del(name)).catch(ignore);
  }
  return [chosen, update] as const;
}
