import { useRef } from "react";
import { createStore } from "../app/store";
import { useHotkeys } from "../keys/useHotkeys";

/** A task's UUID. It outlives the board, so coming back from a task finds its card again. */
export const selectedCard = createStore<string | null>(null);

/** Moves the selection among the cards that are drawn within the returned element. */
export function useCardKeys() {
  const board = useRef<HTMLDivElement>(null);

  const move = (across: number, down: number) => () => {
    const columns = [...(board.current?.children ?? [])]
      .map((column) => [...column.querySelectorAll<HTMLElement>("[data-card]")])
      .filter((cards) => cards.length > 0);
    const current = columns.flat().find((card) => card.dataset.card === selectedCard.get());
    (current ? neighbour(columns, current, across, down) : columns[0]?.[0])?.focus();
  };

  const [left, right, up, down] = [move(-1, 0), move(1, 0), move(0, -1), move(0, 1)];
  useHotkeys({
    h: left,
    l: right,
    k: up,
    j: down,
    ArrowLeft: left,
    ArrowRight: right,
    ArrowUp: up,
    ArrowDown: down,
  });
  return board;
}

/** Stops at the board's edges. In a shorter column it takes the last card. */
function neighbour<Card>(columns: Card[][], from: Card, across: number, down: number): Card | undefined {
  const column = columns.findIndex((cards) => cards.includes(from));
  const row = columns[column]?.indexOf(from) ?? 0;
  const cards = columns[column + across] ?? [from];
  return cards[Math.max(0, Math.min(row + down, cards.length - 1))];
}
