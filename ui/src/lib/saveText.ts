import { invoke, isTauri } from "@tauri-apps/api/core";

/** The object URL is kept this long, because the browser reads it after the click has returned. */
const KEPT_MS = 60_000;

/** Saves text as a file. The window asks where to put it, and a browser downloads it. */
export async function saveText(name: string, text: string, type: string) {
  if (isTauri()) {
    await invoke("save_text", { name, text });
    return;
  }
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
