// The choices that this browser or window remembers.

import { createStore, useStore } from "zustand";
import { persist } from "zustand/middleware";
import { entryPerField } from "../lib/storage";

export type Preferences = {
  theme?: string;
  notifications?: "on" | "off";
  diffStyle?: "unified" | "split";
  fileTree?: "shown" | "hidden";
  fileOrder?: "reading" | "path";
  groups?: "folded" | "shown";
  /** "no" if a goal starts without the lead's plan being shown first. */
  planFirst?: "" | "no";
  /** The id of the project that was last open. */
  project?: string;
  /** By project id, the creation time of the ended goal that was hidden. */
  [hiddenGoal: `hiddenGoal.${number}`]: string | undefined;
  /** By project path, the offer of commands that was answered with "Not now". */
  [offer: `offer.${string}`]: string | undefined;
};

const GROUPS = [
  "theme",
  "notifications",
  "diffStyle",
  "fileTree",
  "fileOrder",
  "groups",
  "planFirst",
  "project",
  "hiddenGoal",
  "offer",
];

export const preferences = createStore<Preferences>()(
  persist(() => ({}), { name: "muster", storage: entryPerField<Preferences>(GROUPS) }),
);

/** Like `useState`. The value is `undefined` until it is first set. */
export function usePreference<Name extends keyof Preferences>(name: Name) {
  const value = useStore(preferences, (all) => all[name]);
  const set = (next: NonNullable<Preferences[Name]>) => preferences.setState({ [name]: next });
  return [value, set] as const;
}
