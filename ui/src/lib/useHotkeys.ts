import { useEffect, useEffectEvent } from "react";
import { chordOf, isComposing } from "./chord";
import { mayRepeat } from "./gestures";

/** By chord, as `chordOf` names them. A key with no handler is left to the browser. */
export type Hotkeys = Record<string, ((event: KeyboardEvent) => void) | false | undefined>;

const TEXT_FIELD = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
export const OVERLAY = "[role=dialog], [role=menu]";

/** Binds keys for the whole page. They are ignored while the person types, and while a dialog or a menu is open. */
export function useHotkeys(hotkeys: Hotkeys) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || isComposing(event) || document.querySelector(OVERLAY)) return;
    const target = event.target instanceof Element ? event.target : undefined;
    const chord = chordOf(event);
    const pressesControl =
      (chord === "Enter" || chord === " ") && target?.matches("a, button, summary, input");
    const handler = hotkeys[chord];
    if (!handler || pressesControl || target?.matches(TEXT_FIELD)) return;
    event.preventDefault();
    if (!event.repeat || mayRepeat(chord)) handler(event);
  });

  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
