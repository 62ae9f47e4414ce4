import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { Project, ProjectId } from "../api/types";
import { href, navigate } from "../app/route";
import { closeDialog } from "../components/dialogs";

/** As a new project, or as the new place of one that has `moved`. */
export const useOpenRepository = (moved?: ProjectId) =>
  useMutation({
    mutationFn: (path: string) => (moved ? api.relocateProject(moved, path) : api.addProject({ path })),
    onSuccess: show,
    meta: { showsError: true },
  });

export const useOpenDemo = () => useMutation({ mutationFn: api.openDemo, onSuccess: show });

async function show(project: Project) {
  await queryClient.invalidateQueries({ queryKey: keys.projects });
  closeDialog();
  navigate(href.board(project.id));
}
