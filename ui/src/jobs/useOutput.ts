import { useQuery } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api, type TaskRef } from "../api/client";
import { keys } from "../api/keys";
import type { JobOutput } from "../api/types";
import { joinOutput } from "./output";

/** The engine tells of new output only once it has been read, so this also paces its pushes. */
const PACE_MS = 150;

export function useOutput(task: TaskRef, job: number) {
  const queryKey = [...keys.jobOutput(task), job];

  async function catchUp() {
    const known = queryClient.getQueryData<JobOutput>(queryKey);
    if (known) await new Promise((resolve) => setTimeout(resolve, PACE_MS));
    return joinOutput(known, await api.jobOutput(task, job, known?.end ?? 0));
  }

  return useQuery({ queryKey, queryFn: catchUp, gcTime: 0 });
}
