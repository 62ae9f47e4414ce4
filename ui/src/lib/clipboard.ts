import { showNotice, showProblem } from "./toast";

/** `what` finishes the sentence "Copied …". */
export async function copyText(text: string, what: string) {
  try {
    await navigator.clipboard.writeText(text);
    showNotice(`Copied ${what}`);
  } catch {
    showProblem({ code: "no_clipboard", message: "The clipboard is not available here.", hint: text });
  }
}
