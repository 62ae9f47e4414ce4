import type { Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Caution } from "../../kit/Caution";
import { withSigns } from "../../lib/invisible";
import { usePerform } from "../../state/perform";

/** Says what puts the task's diff past a limit, and offers to leave that out. */
export function TooLarge({ task }: { task: Task }) {
  const performing = usePerform(task);
  if (!task.tooLarge) return null;
  const { message, leaveOut } = task.tooLarge;
  const offer = leaveOut && (
    <Button
      size="small"
      busy={performing.isPending}
      onClick={() => performing.mutate({ commands: [{ action: "leaveOut" }] })}
    >
      Leave it out
    </Button>
  );
  return (
    <Caution offers={offer}>
      <b>Too large to review:</b> {withSigns(message)}.
    </Caution>
  );
}
