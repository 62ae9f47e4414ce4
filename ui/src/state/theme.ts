import { useStore } from "zustand";
import { type Preferences, preferences } from "./preferences";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const themeIn = ({ theme }: Preferences): Theme => THEMES.find((name) => name === theme) ?? "system";

export const useTheme = () => useStore(preferences, themeIn);

export const setTheme = (theme: Theme) => preferences.setState({ theme });

/** Keeps `data-theme` on the root element at "light" or "dark". Styles look only at that. */
export function followTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  function apply() {
    const chosen = themeIn(preferences.getState());
    const ofSystem = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = chosen === "system" ? ofSystem : chosen;
  }

  apply();
  const unsubscribe = preferences.subscribe(apply);
  systemIsDark.addEventListener("change", apply);
  return () => {
    unsubscribe();
    systemIsDark.removeEventListener("change", apply);
  };
}
