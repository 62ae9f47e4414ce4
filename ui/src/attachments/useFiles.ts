import { type ClipboardEvent, type DragEvent, useState } from "react";
import { api, type TaskRef } from "../api/client";
import { createStore, type Store, useStore } from "../app/store";
import { showProblem } from "../components/toast";

const MOST_MIB = 25;

export type Files = ReturnType<typeof useFiles>;

type Chosen = { key: number; file: File }[];

const kept = new Map<string, Store<Chosen>>();

/**
 * Files to attach. They stay here until they are sent, since the agent gets whatever is uploaded. With a `name`
 * they outlive their field, as a draft's text does.
 */
export function useFiles(name?: string) {
  const [store] = useState(() => {
    const store = kept.get(name ?? "") ?? createStore<Chosen>([]);
    if (name) kept.set(name, store);
    return store;
  });
  const chosen = useStore(store);
  const setChosen = (change: (before: Chosen) => Chosen) => store.set(change(store.get()));

  function add(files: FileList | null) {
    const fitting = [...(files ?? [])].filter(fits);
    setChosen((before) => [
      ...before,
      ...fitting.map((file, index) => ({ key: (before.at(-1)?.key ?? 0) + index + 1, file })),
    ]);
  }

  /** Uploads them, and gives `use` their ids. If either fails, the task is left with none of them. */
  async function send(task: TaskRef, use?: (ids: number[]) => Promise<unknown>) {
    const ids: number[] = [];
    try {
      for (const { file } of chosen) ids.push((await api.attach(task, file)).id);
      await use?.(ids);
    } catch (error) {
      await Promise.allSettled(ids.map((id) => api.detach(task, id)));
      throw error;
    }
    setChosen((now) => now.filter((entry) => !chosen.includes(entry)));
  }

  return {
    chosen,
    add,
    send,
    remove: (key: number) => setChosen((now) => now.filter((entry) => entry.key !== key)),
    /** For the element that takes pasted and dropped files. */
    receiver: {
      onPaste(event: ClipboardEvent) {
        const { files, types } = event.clipboardData;
        // Text that is copied from a document comes with a picture of itself.
        if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
        event.preventDefault();
        add(files);
      },
      onDragOver(event: DragEvent) {
        if (event.dataTransfer.types.includes("Files")) event.preventDefault();
      },
      onDrop(event: DragEvent) {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        add(event.dataTransfer.files);
      },
    },
  };
}

function fits({ name, size }: File) {
  if (size > 0 && size <= MOST_MIB * 2 ** 20) return true;
  showProblem({
    code: "invalid_input",
    message: `Not attached: ${name} is ${size === 0 ? "empty" : `over ${MOST_MIB} MiB`}`,
    hint: size === 0 ? "Choose another file." : "Put it in the repository, or give its path.",
  });
  return false;
}
