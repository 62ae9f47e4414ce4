import type { ReactNode } from "react";
import { Button } from "./Button";
import { closeDialog } from "./dialogs";

type Props = { busy?: boolean; disabled?: boolean; autoFocus?: boolean; children: ReactNode };

/** The usual footer of a dialog. */
export function SubmitButtons(props: Props) {
  return (
    <>
      <Button variant="quiet" onClick={closeDialog}>
        Cancel
      </Button>
      <Button type="submit" variant="primary" keyHint="Mod+Enter" {...props} />
    </>
  );
}
