import type { ClipboardEvent, DragEvent } from "react";
import { api, type TaskRef } from "../../api/client";
import { showProblem } from "../../lib/toast";
import { useDraftFiles } from "../../state/draftFiles";

const MOST_MIB = 25;

export type Files = ReturnType<typeof useFiles>;

/**
 * Files to attach, kept under `name` like typed text. They are uploaded only when they are sent, because the agent
 * gets whatever has been uploaded.
 */
export function useFiles(name: string) {
  const [chosen, setChosen] = useDraftFiles(name);

  function add(files: FileList | null) {
    const fitting = [...(files ?? [])].filter(fits);
    setChosen((before) => [
      ...before,
      ...fitting.map((file, index) => ({ key: (before.at(-1)?.key ?? 0) + index + 1, file })),
    ]);
  }

  /** Uploads the files, and calls `use` with their ids. If either step fails, the uploads are removed again. */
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
    clear: () => setChosen(() => []),
    remove: (key: number) => setChosen((now) => now.filter((entry) => entry.key !== key)),
    /** For the element that takes pasted and dropped files. */
    receiver: {
      onPaste(event: ClipboardEvent) {
        const { files, types } = event.clipboardData;
        // Text copied from a document comes with an image of itself, which is not meant as an attachment.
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
