import { findAndReplace } from "mdast-util-find-and-replace";
import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import styles from "./Markdown.module.css";
import { OutsideLink } from "./OutsideLink";

const PLUGINS = [remarkGfm];

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Loading an image would tell its host that the text was read.
  img: ({ src, alt }) => <OutsideLink href={src}>{alt ? `Image: ${alt}` : "Image"}</OutsideLink>,
};

/** Words that match `pattern` are shown with `render`, except inside code and links. */
type Marks = { pattern: RegExp; render: (word: string) => ReactNode };

/** Wraps each match in a `mark` element. No Markdown syntax produces one, so the text can't forge it. */
const marking = (pattern: RegExp) => () => (tree: Parameters<typeof findAndReplace>[0]) =>
  findAndReplace(
    tree,
    [
      pattern,
      (value: string) => ({ type: "emphasis", data: { hName: "mark" }, children: [{ type: "text", value }] }),
    ],
    { ignore: ["link", "linkReference"] },
  );

/** Untrusted Markdown. HTML in it stays text, it loads nothing, and no link leaves this page. */
export const ParsedMarkdown = memo(function ParsedMarkdown({ text, marks }: { text: string; marks?: Marks }) {
  return <div className={styles.markdown}>{drawn(text, marks)}</div>;
});

/**
 * Calls `ReactMarkdown` as a plain function, to catch the stack overflow from text that is nested thousands
 * deep.
 */
function drawn(text: string, marks: Marks | undefined) {
  try {
    return ReactMarkdown({
      children: text,
      remarkPlugins: marks ? [...PLUGINS, marking(marks.pattern)] : PLUGINS,
      components: { ...COMPONENTS, mark: ({ children }) => marks?.render(String(children)) },
    });
  } catch {
    return <p>{text}</p>;
  }
}
