import type { ReactNode } from "react";
import styles from "./Bar.module.css";

export type Tab = { label: string; href: string; current: boolean };

type Props = { start: ReactNode; tabs: Tab[]; end: ReactNode };

/** The top of every page: where you are, its tabs, and what you can do. */
export function Bar({ start, tabs, end }: Props) {
  return (
    <header className={styles.bar}>
      <div className={styles.start}>{start}</div>
      <nav className={styles.tabs}>
        {tabs.map(({ label, href, current }) => (
          <a key={href} href={href} aria-current={current ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div className={styles.end}>{end}</div>
    </header>
  );
}
