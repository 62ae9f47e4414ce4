import type { ComponentType, Ref } from "react";
import { createContext, use } from "react";
import type { Task } from "../../api/types";
import type { Place } from "./moves";

export type Drop = (place: Place) => void;
export type DropHandlerProps = { task: Task; ref: Ref<Drop> };

/** What can be done to a card. These open other features' dialogs, so the page provides them. */
export type CardActions = {
  /** The button on a card. */
  QuickAction: ComponentType<{ task: Task; selected: boolean }>;
  /** Mounted while a card is held. It sets `ref` to the function that carries out the drop. */
  DropHandler: ComponentType<DropHandlerProps>;
};

export const CardActionsContext = createContext<CardActions | null>(null);

export function useCardActions(): CardActions {
  const actions = use(CardActionsContext);
  if (!actions) throw new Error("The board is outside a CardActionsContext");
  return actions;
}
