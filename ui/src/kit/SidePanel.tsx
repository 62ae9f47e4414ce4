import { PanelRight } from "lucide-react";
import type { ReactNode } from "react";
import { createStore, useStore } from "zustand";
import { useHotkeys } from "../lib/useHotkeys";
import { Badge } from "./Badge";
import { Button } from "./Button";
import styles from "./SidePanel.module.css";

const roomForPanel = matchMedia("(width >= 1200px)");
const sidePanel = createStore(() => ({ isOpen: roomForPanel.matches }));
roomForPanel.addEventListener("change", ({ matches }) => sidePanel.setState({ isOpen: matches }));

export const usePanelOpen = () => useStore(sidePanel).isOpen;
export const openPanel = () => sidePanel.setState({ isOpen: true });

/** A page's body, and beside it a panel that folds away in a narrow window. */
export function WithSidePanel({
  label,
  panel,
  below,
  children,
}: {
  label: string;
  panel: ReactNode;
  /** Fills the rest of the panel, and scrolls by itself. */
  below?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className={styles.split}>
      <main className={styles.main}>{children}</main>
      {usePanelOpen() && (
        <aside className={styles.panel} aria-label={label}>
          <div className={styles.sections}>{panel}</div>
          {below}
        </aside>
      )}
    </div>
  );
}

/** `waiting` is how many things in the panel need the person. The count shows while the panel is folded. */
export function PanelToggle({ waiting = 0 }: { waiting?: number }) {
  const open = usePanelOpen();
  const toggle = () => sidePanel.setState({ isOpen: !open });
  const notice = !open && waiting > 0 && `Needs you · ${waiting}`;
  useHotkeys({ "]": toggle });
  return (
    <Button
      variant="quiet"
      aria-label={notice ? `${notice}, in the side panel` : "Side panel"}
      title="Side panel  ]"
      aria-expanded={open}
      onClick={toggle}
    >
      {notice && <Badge tone="waiting">{notice}</Badge>}
      <PanelRight size={15} />
    </Button>
  );
}

export function PanelSection({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className={styles.section} aria-label={title}>
      <PanelHeading title={title} action={action} />
      {children}
    </section>
  );
}

export const PanelHeading = ({ title, action }: { title: string; action?: ReactNode }) => (
  <header className={styles.heading}>
    <h2>{title}</h2>
    {action}
  </header>
);

/** One line of a section, with its `status` at the far end. */
export function PanelRow({ status, children }: { status?: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.row}>
      {children}
      {status && <span className={styles.status}>{status}</span>}
    </div>
  );
}
