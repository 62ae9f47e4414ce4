import { invoke, isTauri } from "@tauri-apps/api/core";
import type { MouseEvent, ReactNode } from "react";
import { copyText } from "../lib/clipboard";
import styles from "./OutsideLink.module.css";

/** Opens in a new tab, or from the window in the system's browser. Anything but a web address stays text. */
export function OutsideLink({ href = "", children }: { href?: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;

  function openFromWindow(event: MouseEvent) {
    if (!isTauri()) return;
    event.preventDefault();
    invoke("open_link", { url: href }).catch(() => copyText(href, "the link"));
  }

  return (
    <a
      className={styles.link}
      href={href}
      title={href}
      target="_blank"
      rel="noreferrer noopener"
      onClick={openFromWindow}
    >
      {children}
    </a>
  );
}
