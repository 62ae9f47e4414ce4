import { queryOptions } from "@tanstack/react-query";
import { api, type TaskRef } from "../../../api/client";
import type { ObjectId } from "../../../api/types";
import { splitLines } from "../model/lines";

const KEPT_MS = 60_000;

/** Keeps the byte order mark, because a hunk's text has it too. */
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const blobLines = (task: TaskRef, id: ObjectId) =>
  queryOptions({
    queryKey: ["blob lines", id],
    queryFn: async () => splitLines(decoder.decode(await (await api.blob(task, id, true)).arrayBuffer())),
    structuralSharing: false,
    staleTime: "static",
    gcTime: KEPT_MS,
  });

export const blobBytes = (task: TaskRef, id: ObjectId) =>
  queryOptions({
    queryKey: ["blob", id],
    queryFn: () => api.blob(task, id),
    staleTime: "static",
    gcTime: KEPT_MS,
  });
