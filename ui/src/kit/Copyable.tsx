import { Copy } from "lucide-react";
import { copyText } from "../lib/clipboard";
import styles from "./Copyable.module.css";

/** A command, path or name that a click copies. `what` is "the command" or the like. */
export function Copyable({ text, what }: { text: string; what: string }) {
  return (
    <button
      type="button"
      className={styles.copyable}
      title={`Copy ${what}: ${text}`}
      onClick={() => copyText(text, what)}
    >
      <code>{text}</code>
      <Copy size={12} />
    </button>
  );
}
