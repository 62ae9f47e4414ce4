import { Dialog } from "../components/Dialog";
import { Dim } from "../components/Dim";
import { closeDialog, openDialog } from "../components/dialogs";
import { OpenRepository } from "./OpenRepository";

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
