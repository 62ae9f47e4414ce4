import { useMemo, useSyncExternalStore } from "react";
import { queryClient } from "../../../api/cache";
import type { TaskRef } from "../../../api/client";
import type { DiffFile } from "../../../api/types";
import type { Line } from "../model/rows";
import { blobLines } from "../state/blobs";
import { chunkOf } from "./colours";
import { CHUNK, type Token } from "./protocol";

const PLAIN = { get: () => undefined, subscribe: () => () => {} };

/** A line's syntax tokens, once they are known. */
export function useTokens({ project, id }: TaskRef, file: DiffFile, line: Line): Token[] | undefined {
  const { chunk, index } = useMemo(() => locate({ project, id }, file, line), [project, id, file, line]);
  return useSyncExternalStore(chunk.subscribe, chunk.get)?.[index % CHUNK];
}

function locate(task: TaskRef, { path, oldBlob, newBlob }: DiffFile, { change, ...line }: Line) {
  const index = (line.new ?? line.old ?? 1) - 1;
  const accepted = line.new === null && change?.againstAccepted ? change : null;
  let blob: string | null | undefined = line.new === null ? oldBlob : newBlob;
  if (accepted) blob = accepted.hunk.sinceAccepted?.blob;
  if (blob) {
    const lines = () => queryClient.fetchQuery(blobLines(task, blob));
    return { chunk: chunkOf({ id: blob, path, lines }, index), index };
  }
  if (!accepted) return { chunk: PLAIN, index };
  // The accepted version of an edited hunk has no blob, so its own lines are coloured by themselves.
  const { hunk, oldFirst, removed } = accepted;
  const source = {
    id: `${hunk.id} ${hunk.sinceAccepted?.revision} ${oldFirst}`,
    path,
    lines: async () => removed,
  };
  return { chunk: chunkOf(source, index + 1 - oldFirst), index: index + 1 - oldFirst };
}
