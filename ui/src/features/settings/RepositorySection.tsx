import { useMutation } from "@tanstack/react-query";
import { storeResult } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { Project } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Copyable } from "../../kit/Copyable";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { closeDialog, openDialog, useCloseIfOpen } from "../../state/dialogs";
import { href, navigate } from "../../state/route";
import { OpenRepository } from "../../widgets/projects/OpenRepository";
import { Section } from "./Section";

type Props = { project: Project };

export function RepositorySection({ project }: Props) {
  return (
    <Section title="Repository">
      <Copyable text={project.path} what="the repository's path" />
      <ButtonRow>
        <Button size="small" onClick={() => openRelocate(project)}>
          It has moved…
        </Button>
        <Button size="small" onClick={() => openDialog(<RemoveDialog project={project} />)}>
          Remove project…
        </Button>
      </ButtonRow>
    </Section>
  );
}

export const openRelocate = (project: Project) => openDialog(<RelocateDialog project={project} />);

function RelocateDialog({ project }: Props) {
  return (
    <Dialog title={`Where is ${project.name} now?`} onClose={closeDialog}>
      <Dim>Its board, decisions and worktrees follow it.</Dim>
      <OpenRepository moved={project.id} />
    </Dialog>
  );
}

function RemoveDialog({ project }: Props) {
  const closeIfOpen = useCloseIfOpen();
  const removing = useMutation({
    mutationFn: () => api.removeProject(project.id),
    async onSuccess() {
      await storeResult<Project[]>(keys.projects, (all) => all?.filter(({ id }) => id !== project.id));
      closeIfOpen();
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
