import { Fragment, type ReactNode } from "react";
import { createStore, useStore } from "../app/store";

const current = createStore<{ id: number; dialog: ReactNode }>({ id: 0, dialog: null });

/** One dialog is open at a time. It outlives what opened it, such as a card that moves to another column. */
export const openDialog = (dialog: ReactNode) => current.set({ id: current.get().id + 1, dialog });

export const closeDialog = () => openDialog(null);

export function CurrentDialog() {
  const { id, dialog } = useStore(current);
  return <Fragment key={id}>{dialog}</Fragment>;
}
