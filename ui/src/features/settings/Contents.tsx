import { Button } from "../../kit/Button";
import styles from "./Settings.module.css";

const TITLES = [
  "Checks",
  "Evidence",
  "Worktrees",
  "Run",
  "Review and merge",
  "Workflows",
  "Budgets",
  "Agents",
  "Runners",
  "Disk",
  "Repository",
];

/** Buttons that jump to the page's sections. They move the focus too, so that Tab continues from there. */
export function Contents({ hasEvidence, hasRunners }: { hasEvidence: boolean; hasRunners: boolean }) {
  const absent = [!hasEvidence && "Evidence", !hasRunners && "Runners"];
  function jumpTo(title: string) {
    const section = document.querySelector<HTMLElement>(`main > section[aria-label="${title}"]`);
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
  }
  return (
    <nav className={styles.contents} aria-label="Sections">
      {TITLES.filter((title) => !absent.includes(title)).map((title) => (
        <Button key={title} variant="quiet" size="small" onClick={() => jumpTo(title)}>
          {title}
        </Button>
      ))}
    </nav>
  );
}
