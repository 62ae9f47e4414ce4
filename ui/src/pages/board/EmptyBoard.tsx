import { useMembers } from "../../api/queries";
import type { Project } from "../../api/types";
import { AgentList } from "../../features/agents/AgentList";
import styles from "../../features/board/Board.module.css";
import { Templates } from "../../features/team/Templates";
import { Button } from "../../kit/Button";
import { Empty } from "../../kit/States";

export function EmptyBoard({ project, onNewTask }: { project: Project; onNewTask: () => void }) {
  const members = useMembers(project.id).data;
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
          {members?.some(({ role }) => role === "lead")
            ? "Ask the lead for a goal in the side panel, and it plans the tasks. Or write one yourself."
            : "Hand one to an agent, do one yourself, or review a branch that already exists."}
        </Empty>
      </div>
      {members?.length === 0 && <Templates project={project.id} />}
      <AgentList title="Agents on this machine" />
    </div>
  );
}
