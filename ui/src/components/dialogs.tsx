import { Fragment, type ReactNode, useState } from "react";
import { createStore, useStore } from "../app/store";

const current = createStore<{ id: number; dialog: ReactNode }>({ id: 0, dialog: null });

/** One dialog is open at a time. It outlives what opened it, such as a card that moves to another column. */
export const openDialog = (dialog: ReactNode) => current.set({ id: current.get().id + 1, dialog });

export const closeDialog = () => openDialog(null);

/**
 * For a dialog whose work may end after the person has left it, and opened another. Gives a function that
 * closes it if it is still open, and says whether it was.
 */
export function useCloseIfOpen() {
  const [own] = useState(current.get().id);
  return () => {
    const isOpen = current.get().id === own;
    if (isOpen) closeDialog();
    return isOpen;
  };
}

export function CurrentDialog() {
  const { id, dialog } = useStore(current);
  return <Fragment key={id}>{dialog}</Fragment>;
}
