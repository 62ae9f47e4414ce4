// The one store for all that was typed and not yet sent or saved. It is in localStorage, so it outlives the page
// and needs no engine, and every tab of the browser sees the same text.

import { createStore, useStore } from "zustand";
import { persist } from "zustand/middleware";
import { entryPerField } from "../lib/storage";

const GROUPS = ["draft", "form", "newTask", "ask", "message", "settings"] as const;

export type TypedKey = `${(typeof GROUPS)[number]}.${string}`;
export type Typed = Record<TypedKey, string | undefined>;

export const typed = createStore<Typed>()(
  persist((): Typed => ({}), {
    name: "muster",
    storage: entryPerField<Typed>(GROUPS),
    // What another tab has removed must go here too.
    merge: (stored) => stored as Typed,
  }),
);

// Another tab has written to localStorage.
addEventListener("storage", () => void typed.persist.rehydrate());

/** Empty text removes the entry. */
export const setTyped = (key: TypedKey, text: string) => typed.setState({ [key]: text || undefined });

/** Like `useState`, for text that survives a reload. */
export function useTyped(key: TypedKey): [string, (text: string) => void] {
  return [useStore(typed, (all) => all[key] ?? ""), (text) => setTyped(key, text)];
}
