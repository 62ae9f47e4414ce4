import { AgentList } from "../agents/AgentList";
import type { Project } from "../api/types";
import { Button } from "../components/Button";
import { Empty } from "../components/States";
import styles from "./Board.module.css";

export function EmptyBoard({ project, onNewTask }: { project: Project; onNewTask: () => void }) {
  return (
    <div className={styles.empty}>
      <div>
        <Empty
          title={`No tasks in ${project.name} yet`}
          action={
            <Button keyHint="c" onClick={onNewTask}>
              Write the first task
            </Button>
          }
        >
          Hand one to an agent, do one yourself, or review a branch that already exists.
        </Empty>
      </div>
      <AgentList title="Agents on this machine" />
    </div>
  );
}
