import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { Project, ProjectId } from "../../api/types";
import { showNotice } from "../../lib/toast";
import { watchDialog } from "../../state/dialogs";
import { href, navigate } from "../../state/route";

/** Adds a repository as a new project. With `moved`, sets it as that project's new location instead. */
export const useOpenRepository = (moved?: ProjectId) =>
  useMutation({
    mutationFn: (path: string) => (moved ? api.relocateProject(moved, path) : api.addProject({ path })),
    onMutate: watchDialog,
    onSuccess: show,
    meta: { showsError: true },
  });

export const useOpenDemo = () =>
  useMutation({ mutationFn: api.openDemo, onMutate: watchDialog, onSuccess: show });

/** The person may have closed the dialog and gone on to something else, which must not be interrupted. */
async function show(project: Project, _input: unknown, closeIfOpen: () => boolean) {
  await queryClient.invalidateQueries({ queryKey: keys.projects });
  const open = () => navigate(href.board(project.id));
  if (closeIfOpen()) open();
  else showNotice(`${project.name} is ready`, { label: "Open", run: open });
}
