import { Dialog } from "../kit/Dialog";
import { Dim } from "../kit/Dim";
import { closeDialog, openDialog } from "../state/dialogs";
import { OpenRepository } from "../widgets/projects/OpenRepository";

export const openAddProject = () => openDialog(<AddProjectDialog />);

function AddProjectDialog() {
  return (
    <Dialog title="Add project" onClose={closeDialog}>
      <Dim>
        Any git repository with a commit. Tasks work in their own worktrees, apart from your checkout.
      </Dim>
      <OpenRepository />
    </Dialog>
  );
}
