import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { Dialog } from "../../kit/Dialog";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { showProblem } from "../../lib/toast";
import { closeDialog, useIsOpen } from "../../state/dialogs";
import { setTyped } from "../../state/typed";
import { draftKey } from "./form";

export function RemoveRunnerDialog({ name }: { name: string }) {
  const isOpen = useIsOpen();
  const removing = useMutation({
    mutationFn: () => api.removeRunner(name),
    onSuccess() {
      setTyped(draftKey(name), "");
      if (isOpen()) closeDialog();
    },
    onError: (error) => isOpen() || showProblem(error),
  });
  return (
    <Dialog
      title={`Remove ${name}?`}
      onClose={closeDialog}
      onSubmit={removing.mutate}
      footer={<SubmitButtons busy={removing.isPending}>Remove runner</SubmitButtons>}
    >
      <p>Muster forgets its settings, for all projects.</p>
      <ProblemNote error={removing.error} />
    </Dialog>
  );
}
