import { memo } from "react";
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

/** Untrusted Markdown. HTML in it stays text, it loads nothing, and no link leaves this page. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className={styles.markdown}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
