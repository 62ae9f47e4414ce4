import { useMutation } from "@tanstack/react-query";
import { toProblem } from "../lib/problem";
import { queryClient } from "./cache";
import { api } from "./client";
import { keys } from "./keys";
import type { ProjectId, SaveSettings, Settings } from "./types";

export const useSaveSettings = (project: ProjectId) =>
  useChange(project, (save: SaveSettings) => api.saveSettings(project, save));

export const useSavePassed = (project: ProjectId) => useChange<void>(project, () => api.savePassed(project));

/**
 * Takes the `untrusted` value of the settings on screen, so the engine refuses if the commands have changed
 * since.
 */
export const useTrust = (project: ProjectId) =>
  useChange(project, (commands: string) => api.trust(project, commands));

const useChange = <Input>(project: ProjectId, mutationFn: (input: Input) => Promise<Settings>) =>
  useMutation({
    mutationFn,
    onSuccess: (settings) => queryClient.setQueryData(keys.settings(project), settings),
    // The refusal says to look the file over, so it waits until the page has the file as it is now.
    onError: (error) =>
      toProblem(error).code === "stale_settings" &&
      queryClient.refetchQueries({ queryKey: keys.settings(project), exact: true }),
    meta: { showsError: true },
  });

/** The word for what needs trusting: "settings" if the commands are trusted already. */
export const toTrust = (settings: Settings | undefined) =>
  settings?.untrusted && settings.commandsTrusted ? "settings" : "commands";
