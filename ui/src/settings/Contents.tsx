import { Button } from "../components/Button";
import styles from "./Settings.module.css";

const TITLES = [
  "Checks",
  "Worktrees",
  "Run",
  "Review and merge",
  "Workflows",
  "Budgets",
  "Agents",
  "Disk",
  "Repository",
];

/** The page is several screens long. The focus goes along, so that Tab goes on from there. */
export function Contents() {
  function jumpTo(title: string) {
    const section = document.querySelector<HTMLElement>(`main > section[aria-label="${title}"]`);
    section?.scrollIntoView();
    section?.focus({ preventScroll: true });
  }
  return (
    <nav className={styles.contents} aria-label="Sections">
      {TITLES.map((title) => (
        <Button key={title} variant="quiet" size="small" onClick={() => jumpTo(title)}>
          {title}
        </Button>
      ))}
    </nav>
  );
}
