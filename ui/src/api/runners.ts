import { useQuery } from "@tanstack/react-query";
import { api } from "./client";
import { keys } from "./keys";
import type { Runner } from "./types";

export const useRunners = () => useQuery({ queryKey: keys.runners, queryFn: api.runners });

/**
 * Connects to the runner, which can take a minute, so nothing is asked until `refetch`. The answer is kept only
 * while it is on screen, and only for these settings.
 */
export const useRunnerHealth = (runner: Runner) =>
  useQuery({
    queryKey: keys.runnerHealth(runner),
    queryFn: () => api.runnerHealth(runner.name),
    enabled: false,
    gcTime: 0,
  });
