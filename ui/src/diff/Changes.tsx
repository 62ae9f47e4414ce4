import { useEffect } from "react";
import { useDiff } from "../api/queries";
import type { Diff, TaskDetail } from "../api/types";
import { Unavailable } from "../components/States";

export function Changes({ task, onShown }: { task: TaskDetail; onShown: (diff: Diff) => void }) {
  const diff = useDiff(task);
  useEffect(() => {
    if (diff.data) onShown(diff.data);
  }, [diff.data, onShown]);
  if (!diff.data) return <Unavailable query={diff} />;
  return (
    <ul>
      {diff.data.files.map(({ path }) => (
        <li key={path}>{path}</li>
      ))}
    </ul>
  );
}
