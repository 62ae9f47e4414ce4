import { PanelSection } from "../components/SidePanel";
import styles from "./DemoGuide.module.css";

export function DemoGuide() {
  return (
    <PanelSection title="Try the loop">
      <ol className={styles.steps}>
        <li>
          Start <b>Retry failed uploads</b>, and open it to watch the agent.
        </li>
        <li>One of its hunks goes against the task. Reject that one, say why, and accept the rest.</li>
        <li>Request changes. When the task is back, only what is new needs reading.</li>
        <li>Approve it, and merge.</li>
      </ol>
    </PanelSection>
  );
}
