import { useQuery } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { JobOutput } from "../../api/types";
import { joinOutput } from "./output";
import type { JobOwner } from "./owner";

/** The delay before each further read. The engine pushes again only after a read, so this limits its pushes too. */
const PACE_MS = 150;

export function useOutput(owner: JobOwner, job: number) {
  const queryKey = [
    ...("targetOf" in owner ? keys.targetOutput(owner.targetOf) : keys.jobOutput(owner)),
    job,
  ];
  const read = (after: number) =>
    "targetOf" in owner ? api.targetOutput(owner.targetOf, job, after) : api.jobOutput(owner, job, after);

  async function catchUp() {
    const known = queryClient.getQueryData<JobOutput>(queryKey);
    if (known) await new Promise((resolve) => setTimeout(resolve, PACE_MS));
    return joinOutput(known, await read(known?.end ?? 0));
  }

  return useQuery({ queryKey, queryFn: catchUp, gcTime: 0 });
}
