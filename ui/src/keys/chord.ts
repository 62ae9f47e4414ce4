type KeyPress = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

/** Names a key press: "j", "Shift+A", "Mod+Enter", "?". Mod is Ctrl or Cmd. */
export function chordOf(press: KeyPress): string {
  const letter = latinLetter(press);
  // Shift is part of how a layout types "?" or "/", so it says nothing there.
  const shift = press.shiftKey && (letter !== undefined || press.key.length > 1);
  const key = letter ? (shift ? letter.toUpperCase() : letter) : press.key;
  return [(press.ctrlKey || press.metaKey) && "Mod", press.altKey && "Alt", shift && "Shift", key]
    .filter(Boolean)
    .join("+");
}

/** The letter typed, whatever Caps Lock says, or in another script the letter at that place on the keyboard. */
function latinLetter({ key, code }: KeyPress): string | undefined {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  return /^\p{L}$/u.test(key) ? /^Key([A-Z])$/.exec(code)?.[1]?.toLowerCase() : undefined;
}

/** WebKit ends a composition before it sends the Enter that confirmed it, and marks that only by code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;
