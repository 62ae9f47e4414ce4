import {
  type CollisionDetection,
  DndContext,
  type DragMoveEvent,
  DragOverlay,
  PointerSensor,
  pointerWithin,
} from "@dnd-kit/core";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import type { SectionPage } from "../../api/board";
import type { Column, Task } from "../../api/types";
import { chordOf } from "../../lib/chord";
import { COLUMNS } from "../../widgets/task/status";
import styles from "./Board.module.css";
import { CardGhost } from "./Card";
import type { Drop } from "./cardActions";
import { useCardActions } from "./cardActions";
import { accepts, moveTo, type Place, useRefusalOfMove } from "./moves";
import { DIRECTIONS, selectCard } from "./selection";

/**
 * A card that is being moved with the pointer or the keys. It has no `place` while it is over no column that
 * accepts it.
 */
export type Drag = { task: Task; place?: Place };

type Held = { uuid: string; place?: Place; byKeys?: boolean };

const ORDER = Object.keys(COLUMNS) as Column[];

const SENSORS = [{ sensor: PointerSensor, options: { activationConstraint: { distance: 5 } } }];

/** Turns off the library's announcements. `describe` announces moves by pointer and by keys alike. */
const silent = () => undefined;
const ACCESSIBILITY = {
  announcements: { onDragStart: silent, onDragOver: silent, onDragEnd: silent, onDragCancel: silent },
  screenReaderInstructions: { draggable: "" },
};

const columnUnderPointer: CollisionDetection = (drag) =>
  pointerWithin(drag).map(({ id }) => ({ id, data: { y: drag.pointerCoordinates?.y } }));

type Props = { columns: Record<Column, SectionPage>; children: (carry: Drag | undefined) => ReactNode };

/** The row of columns, in which a card is moved by dragging it, or with Space, the arrows and Space again. */
export function DragAndDrop({ columns, children }: Props) {
  const { DropHandler } = useCardActions();
  const [held, setHeld] = useState<Held>();
  const drop = useRef<Drop>(null);
  const find = (uuid: string | undefined) =>
    ORDER.flatMap((column) => columns[column].tasks).find((task) => task.uuid === uuid);
  // Looked up on each render, because an agent may change the task while it is held.
  const task = held && find(held.uuid);
  const place = task && held.place && accepts(held.place.column, task) ? held.place : undefined;

  function release(at: Place | undefined) {
    if (at) drop.current?.(at);
    setHeld(undefined);
  }

  function placeOf({ collisions }: DragMoveEvent): Place | undefined {
    const [over] = collisions ?? [];
    if (!over || !task) return undefined;
    const column = over.id as Column;
    return column === task.column ? { column, before: cardBelow(over.data?.y, columns[column]) } : { column };
  }

  function onDragMove(event: DragMoveEvent) {
    const next = placeOf(event);
    if (held && (next?.column !== held.place?.column || next?.before !== held.place?.before))
      setHeld({ ...held, place: next });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (handleKey(chordOf(event), event.target as HTMLElement)) event.preventDefault();
  }

  /** Returns whether the key did anything. */
  function handleKey(chord: string, target: HTMLElement): boolean {
    if (!task) {
      const focused = find(target.dataset.card);
      if (chord !== " " || !focused) return false;
      setHeld({ uuid: focused.uuid, place: { column: focused.column, before: focused.id }, byKeys: true });
      return true;
    }
    if (chord === "Escape") {
      release(undefined);
      return true;
    }
    if (!held.byKeys) return false;

    const direction = DIRECTIONS[chord];
    if (direction) setHeld({ ...held, place: step(task, place, columns[task.column], direction) });
    else if (chord === " " || chord === "Enter") release(place);
    else return false;
    return true;
  }

  return (
    <DndContext
      sensors={SENSORS}
      collisionDetection={columnUnderPointer}
      accessibility={ACCESSIBILITY}
      onDragStart={({ active }) => {
        selectCard(String(active.id));
        setHeld({ uuid: String(active.id) });
      }}
      onDragMove={onDragMove}
      onDragOver={onDragMove}
      onDragEnd={(event) => release(placeOf(event))}
      onDragCancel={() => release(undefined)}
    >
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the card that has the focus. */}
      <div className={styles.board} onKeyDown={onKeyDown} onBlur={() => held?.byKeys && release(undefined)}>
        {children(task && { task, place })}
      </div>
      <p className={styles.carrying} aria-live="assertive">
        {task && describe(task, place, columns[task.column])}
        {task && !place && held.place && <WhyNot task={task} column={held.place.column} />}
        {task && held.byKeys && " · Arrows move, Space drops, Esc cancels"}
      </p>
      {task && <DropHandler task={task} ref={drop} />}
      <DragOverlay dropAnimation={null}>{task && <CardGhost task={task} />}</DragOverlay>
    </DndContext>
  );
}

function WhyNot({ task, column }: { task: Task; column: Column }) {
  const refusal = useRefusalOfMove(task, column);
  return refusal && `: ${refusal.message}`;
}

/** The id of the first task whose card is below `y`, or has not been read yet. */
function cardBelow(y: number, { tasks, next }: SectionPage) {
  const below = tasks.find(({ uuid }) => {
    const box = document.querySelector(`[data-card="${uuid}"]`)?.parentElement?.getBoundingClientRect();
    return !box || box.top + box.height / 2 > y;
  });
  return below?.id ?? next ?? undefined;
}

/** The place that an arrow key moves a held card to. Left and right skip the columns that don't accept the task. */
function step(
  task: Task,
  from: Place | undefined,
  own: SectionPage,
  [across, down]: [number, number],
): Place {
  const home = { column: task.column, before: task.id };
  const place = from ?? home;
  if (across) {
    const legal = ORDER.filter((column) => accepts(column, task));
    const column = legal[legal.indexOf(place.column) + across];
    if (!column) return place;
    return column === task.column ? home : { column };
  }
  if (place.column !== task.column) return place;
  const gaps = gapsFor(task, own);
  const index = gaps.indexOf(place.before) + down;
  return index < 0 || index >= gaps.length ? place : { column: task.column, before: gaps[index] };
}

/** The places in the task's own column, as `before` values. Just above and just below the task count as one. */
const gapsFor = (task: Task, { tasks, next }: SectionPage) =>
  [...tasks.map(({ id }) => id), next ?? undefined].toSpliced(tasks.indexOf(task) + 1, 1);

function describe(task: Task, place: Place | undefined, own: SectionPage) {
  if (!place) return `#${task.id} can't go here`;
  const move = moveTo(task, place.column);
  if (move) return `#${task.id} to ${COLUMNS[place.column].title}: ${move.label}`;
  const gap = gapsFor(task, own).indexOf(place.before);
  return `#${task.id} in place ${(gap < 0 ? own.tasks.indexOf(task) : gap) + 1} of ${own.count}`;
}
