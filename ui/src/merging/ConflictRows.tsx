import type { Task } from "../api/types";
import { href } from "../app/route";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { PanelRow } from "../components/SidePanel";
import styles from "../jobs/Jobs.module.css";
import { Mark } from "../jobs/Mark";
import { openUpdate, updateLabel } from "./UpdateDialog";

const MOST_FILES_LISTED = 8;

/** Whether the work would merge into its target, and alongside the other open tasks. */
export function ConflictRows({ task }: { task: Task }) {
  const { conflicts, target, behind, project } = task;
  const withTarget = conflicts.some((conflict) => conflict.task === null);
  const isOfferedAbove = task.mergeProblem?.code === "merge_conflict";
  return (
    <>
      {!withTarget && (
        <PanelRow standing={behind ? "behind, no conflict" : "no conflict"}>
          <Mark state="passed" />
          <span>merges into {target}</span>
        </PanelRow>
      )}
      {conflicts.map(({ task: id, files }) => (
        <div key={id} className={styles.job}>
          <PanelRow>
            <Mark state={id === null ? "failed" : "warning"} />
            {id === null ? (
              <span>conflicts with {target}</span>
            ) : (
              <a className={styles.name} href={href.task({ project, id })}>
                conflicts with #{id}
              </a>
            )}
          </PanelRow>
          <ul className={styles.detail}>
            {files.slice(0, MOST_FILES_LISTED).map((file) => (
              <li key={file}>{file}</li>
            ))}
            {files.length > MOST_FILES_LISTED && <li>and {files.length - MOST_FILES_LISTED} more</li>}
          </ul>
        </div>
      ))}
      {(behind || withTarget) && !isOfferedAbove && !task.merging && (
        <ButtonRow>
          <Button size="small" onClick={() => openUpdate(task)}>
            {updateLabel(task)}
          </Button>
        </ButtonRow>
      )}
    </>
  );
}
