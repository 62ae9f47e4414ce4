import { PanelRight } from "lucide-react";
import type { ReactNode } from "react";
import { createStore, useStore } from "../app/store";
import { useHotkeys } from "../keys/useHotkeys";
import { Badge } from "./Badge";
import { Button } from "./Button";
import styles from "./SidePanel.module.css";

const roomForPanel = matchMedia("(width >= 1200px)");
const panelOpen = createStore(roomForPanel.matches);
roomForPanel.addEventListener("change", ({ matches }) => panelOpen.set(matches));

export const usePanelOpen = () => useStore(panelOpen);

export const openPanel = () => panelOpen.set(true);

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

/** `waiting` counts what needs the person in the panel, and shows while it is folded. */
export function PanelToggle({ waiting = 0 }: { waiting?: number }) {
  const open = usePanelOpen();
  const toggle = () => panelOpen.set(!open);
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

/** One line of a section: someone or something, and at the far end how it stands. */
export function PanelRow({ standing, children }: { standing?: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.row}>
      {children}
      {standing && <span className={styles.standing}>{standing}</span>}
    </div>
  );
}
