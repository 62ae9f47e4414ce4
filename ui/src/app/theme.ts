import "./theme.css";
import { recall, remember } from "./remembered";
import { createStore } from "./store";

export const THEMES = ["system", "light", "dark"] as const;

export type Theme = (typeof THEMES)[number];

export const theme = createStore<Theme>(THEMES.find((name) => name === recall("theme")) ?? "system");

export function setTheme(name: Theme) {
  remember("theme", name);
  theme.set(name);
}

/** Keeps `data-theme` on the root element at "light" or "dark", which is all that styles look at. */
export function followTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  function apply() {
    const ofSystem = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = theme.get() === "system" ? ofSystem : theme.get();
  }
  apply();
  const unsubscribe = theme.subscribe(apply);
  systemIsDark.addEventListener("change", apply);
  return () => {
    unsubscribe();
    systemIsDark.removeEventListener("change", apply);
  };
}
