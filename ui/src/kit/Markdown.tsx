import styles from "./Markdown.module.css";
import { onDemand } from "./onDemand";

/** `ParsedMarkdown`, on demand. The parser is large, and a board without messages needs none. */
export const Markdown = onDemand({
  read: async () => (await import("./ParsedMarkdown")).ParsedMarkdown,
  ifFailed: ({ text }) => <p className={styles.markdown}>{text}</p>,
});
