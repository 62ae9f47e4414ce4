import { invoke, isTauri } from "@tauri-apps/api/core";

/** A browser reads the address after the click has returned. */
const KEPT_MS = 60_000;

/** The window asks where to put it, and a browser downloads it. */
export async function saveText(name: string, text: string, type: string) {
  if (isTauri()) {
    await invoke("save_text", { name, text });
    return;
  }
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
