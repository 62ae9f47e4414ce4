import { isTauri } from "@tauri-apps/api/core";
import { type MouseEvent, memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { copyText } from "./clipboard";
import styles from "./Markdown.module.css";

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

function OutsideLink({ href = "", children }: { href?: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;

  // The window has no tabs, and may start no other program.
  function copyInWindow(event: MouseEvent) {
    if (!isTauri()) return;
    event.preventDefault();
    void copyText(href, "the link");
  }

  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener" onClick={copyInWindow}>
      {children}
    </a>
  );
}
