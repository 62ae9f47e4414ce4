import { useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "./cache";
import { api } from "./client";
import { keys } from "./keys";
import type { ProjectId } from "./types";

/**
 * The newest check of the target branch. Whether it is stale depends on muster.toml, so each view that opens
 * reads it again.
 */
export const useTargetCheck = (project: ProjectId) =>
  useQuery({ queryKey: keys.targetCheck(project), queryFn: () => api.targetCheck(project), staleTime: 0 });

/** Takes the `suggestion` of the settings on screen, or nothing for the project's own commands. */
export const useStartTargetCheck = (project: ProjectId) =>
  useMutation({
    mutationFn: (suggestion?: string) => api.checkTarget(project, { suggestion }),
    onSuccess: () => readAgain(project),
    meta: { showsError: true },
  });

export const useStopTargetCheck = (project: ProjectId) =>
  useMutation({ mutationFn: () => api.stopTargetCheck(project), onSuccess: () => readAgain(project) });

// Reads the check again instead of using the mutation's answer, which may be older than a push that has already
// arrived.
const readAgain = (project: ProjectId) =>
  queryClient.invalidateQueries({ queryKey: keys.targetCheck(project) });
