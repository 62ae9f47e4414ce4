import { useEffect, useState } from "react";
import type { Task } from "../../api/types";

let kept = { task: "", values: new Map<string, unknown>() };

/** Like `useState`, but a visit to the task's other tabs doesn't lose it. Opening another task's diff does. */
export function useKept<Value>(task: Task, name: string, initial: Value) {
  const [value, setValue] = useState(() =>
    kept.task === task.uuid && kept.values.has(name) ? (kept.values.get(name) as Value) : initial,
  );
  useEffect(() => {
    if (kept.task !== task.uuid) kept = { task: task.uuid, values: new Map() };
    kept.values.set(name, value);
  }, [task.uuid, name, value]);
  return [value, setValue] as const;
}
