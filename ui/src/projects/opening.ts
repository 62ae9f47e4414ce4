import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { Project } from "../api/types";
import { href, navigate } from "../app/route";
import { closeDialog } from "../components/dialogs";

export const useAddProject = () =>
  useMutation({
    mutationFn: (path: string) => api.addProject({ path }),
    onSuccess: show,
    meta: { showsError: true },
  });

export const useOpenDemo = () => useMutation({ mutationFn: api.openDemo, onSuccess: show });

async function show(project: Project) {
  await queryClient.invalidateQueries({ queryKey: keys.projects });
  closeDialog();
  navigate(href.board(project.id));
}
