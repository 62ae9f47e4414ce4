import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import { api } from "../api/client";
import { keys } from "../api/keys";
import type { Project } from "../api/types";
import { href, navigate } from "../app/route";
import { Button } from "../components/Button";
import { ButtonRow } from "../components/ButtonRow";
import { Copyable } from "../components/Copyable";
import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { OpenRepository } from "../projects/OpenRepository";
import { Section } from "./Section";

type Props = { project: Project };

export function RepositorySection({ project }: Props) {
  return (
    <Section title="Repository">
      <Copyable text={project.path} what="the repository's path" />
      <ButtonRow>
        <Button size="small" onClick={() => openDialog(<RelocateDialog project={project} />)}>
          It has moved…
        </Button>
        <Button size="small" onClick={() => openDialog(<RemoveDialog project={project} />)}>
          Remove project…
        </Button>
      </ButtonRow>
    </Section>
  );
}

function RelocateDialog({ project }: Props) {
  return (
    <Dialog title={`Where is ${project.name} now?`} onClose={closeDialog}>
      <Dim>Its board, decisions and worktrees follow it.</Dim>
      <OpenRepository moved={project.id} />
    </Dialog>
  );
}

function RemoveDialog({ project }: Props) {
  const removing = useMutation({
    mutationFn: () => api.removeProject(project.id),
    onSuccess() {
      queryClient.setQueryData<Project[]>(keys.projects, (all) => all?.filter(({ id }) => id !== project.id));
      closeDialog();
      navigate(href.home);
    },
    meta: { showsError: true },
  });
  return (
    <Dialog
      title={`Remove ${project.name}?`}
      onClose={closeDialog}
      onSubmit={() => removing.mutate()}
      footer={<SubmitButtons busy={removing.isPending}>Remove project</SubmitButtons>}
    >
      <p>
        It leaves the list and "Needs you". Nothing is deleted, and adding it again brings its board back.
      </p>
      <ProblemNote error={removing.error} />
    </Dialog>
  );
}
