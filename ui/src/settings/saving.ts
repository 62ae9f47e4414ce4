import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { ProjectId, SaveSettings, Settings } from "../api/types";

export const useSaveSettings = (project: ProjectId) =>
  useChange(project, (save: SaveSettings) => api.saveSettings(project, save));

/** Takes the `untrusted` of the settings on screen, so commands that changed meanwhile are refused. */
export const useTrust = (project: ProjectId) =>
  useChange(project, (commands: string) => api.trust(project, commands));

const useChange = <Input>(project: ProjectId, mutationFn: (input: Input) => Promise<Settings>) =>
  useMutation({
    mutationFn,
    onSuccess: (settings) => queryClient.setQueryData(keys.settings(project), settings),
    meta: { showsError: true },
  });
