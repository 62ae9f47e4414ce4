import { createStore } from "zustand";
import { useHotkeys } from "../../lib/useHotkeys";

/** The selected task. This outlives the board, so coming back from a task's page selects its card again. */
export const selectedCard = createStore<{ uuid: string | null }>(() => ({ uuid: null }));

export const selectCard = (uuid: string) => selectedCard.setState({ uuid });

/** For each key, how many columns to the right and how many cards down it moves. */
export const DIRECTIONS: Record<string, [across: number, down: number]> = {
  h: [-1, 0],
  l: [1, 0],
  k: [0, -1],
  j: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const cardsIn = (scope: ParentNode) => [...scope.querySelectorAll<HTMLElement>("[data-card]")];

/** The selected card's element, unless it is filtered out or folded away. */
export const drawnSelection = () =>
  cardsIn(document).find((card) => card.dataset.card === selectedCard.getState().uuid);

export const focusFirstCard = () => cardsIn(document)[0]?.focus();

/** Moves the selection among the cards that are drawn. */
export function useCardKeys() {
  useHotkeys(
    Object.fromEntries(
      Object.entries(DIRECTIONS).map(([key, direction]) => [key, () => select(...direction)]),
    ),
  );
}

function select(across: number, down: number) {
  const current = drawnSelection();
  if (!current) return focusFirstCard();
  const columns = [...document.querySelectorAll("main section")]
    .map(cardsIn)
    .filter((cards) => cards.length > 0);
  neighbour(columns, current, across, down)?.focus();
}

/** The card in that direction. It stops at the board's edges, and takes the last card of a shorter column. */
function neighbour<Card>(columns: Card[][], from: Card, across: number, down: number): Card | undefined {
  const column = columns.findIndex((cards) => cards.includes(from));
  const row = columns[column]?.indexOf(from) ?? 0;
  const cards = columns[column + across] ?? [from];
  return cards[Math.max(0, Math.min(row + down, cards.length - 1))];
}
