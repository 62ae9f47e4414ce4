import {
  type CollisionDetection,
  DndContext,
  type DragMoveEvent,
  DragOverlay,
  PointerSensor,
  pointerWithin,
} from "@dnd-kit/core";
import { type KeyboardEvent, type ReactNode, type Ref, useImperativeHandle, useRef, useState } from "react";
import type { Column, Task } from "../api/types";
import { chordOf } from "../keys/chord";
import { COLUMNS } from "../task/standing";
import styles from "./Board.module.css";
import { CardGhost } from "./Card";
import { moveTo, type Place, takes, useDrop } from "./moves";
import { DIRECTIONS, selectedCard } from "./selection";

/** A card that is held by the pointer or the keys. It has no `place` while it is over none that takes it. */
export type Carry = { task: Task; place?: Place };

type Held = { uuid: string; place?: Place; byKeys?: boolean };

type Drop = (place: Place) => void;

const SENSORS = [{ sensor: PointerSensor, options: { activationConstraint: { distance: 5 } } }];

/** `describe` speaks for the pointer and the keys alike, so the library says nothing of its own. */
const silent = () => undefined;
const ACCESSIBILITY = {
  announcements: { onDragStart: silent, onDragOver: silent, onDragEnd: silent, onDragCancel: silent },
  screenReaderInstructions: { draggable: "" },
};

const columnUnderPointer: CollisionDetection = (drag) =>
  pointerWithin(drag).map(({ id }) => ({ id, data: { y: drag.pointerCoordinates?.y } }));

type Props = { columns: Record<Column, Task[]>; children: (carry: Carry | undefined) => ReactNode };

/** The row of columns, in which a card is moved by dragging it, or with Space, the arrows and Space again. */
export function Carrying({ columns, children }: Props) {
  const [held, setHeld] = useState<Held>();
  const drop = useRef<Drop>(null);
  const find = (uuid: string | undefined) =>
    Object.values(columns)
      .flat()
      .find((task) => task.uuid === uuid);
  // An agent may move the task on while it is held.
  const task = held && find(held.uuid);
  const place = task && held.place && takes(held.place.column, task) ? held.place : undefined;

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
    const chord = chordOf(event);
    const direction = DIRECTIONS[chord];
    if (!task) {
      const focused = chord === " " && find((event.target as HTMLElement).dataset.card);
      if (!focused) return;
      setHeld({ uuid: focused.uuid, place: { column: focused.column, before: focused.id }, byKeys: true });
    } else if (chord === "Escape") release(undefined);
    else if (!held.byKeys) return;
    else if (direction) setHeld({ ...held, place: step(task, place, columns[task.column], direction) });
    else if (chord === " " || chord === "Enter") release(place);
    else return;
    event.preventDefault();
  }

  return (
    <DndContext
      sensors={SENSORS}
      collisionDetection={columnUnderPointer}
      accessibility={ACCESSIBILITY}
      onDragStart={({ active }) => {
        selectedCard.set(String(active.id));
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
        {task && held.byKeys && " · Arrows move, Space drops, Esc cancels"}
      </p>
      {task && <Dropper task={task} ref={drop} />}
      <DragOverlay dropAnimation={null}>{task && <CardGhost task={task} />}</DragOverlay>
    </DndContext>
  );
}

/** Hooks need a task, and there is one only while a card is held. */
function Dropper({ task, ref }: { task: Task; ref: Ref<Drop> }) {
  const drop = useDrop(task);
  useImperativeHandle(ref, () => drop);
  return null;
}

/** The first of a column's tasks whose card is below `y`, or is not drawn yet. */
function cardBelow(y: number, tasks: Task[]) {
  return tasks.find(({ uuid }) => {
    const box = document.querySelector(`[data-card="${uuid}"]`)?.parentElement?.getBoundingClientRect();
    return !box || box.top + box.height / 2 > y;
  })?.id;
}

/** Sideways it skips the columns that don't take the task. */
function step(task: Task, from: Place | undefined, own: Task[], [across, down]: [number, number]): Place {
  const home = { column: task.column, before: task.id };
  const place = from ?? home;
  if (across) {
    const legal = (Object.keys(COLUMNS) as Column[]).filter((column) => takes(column, task));
    const column = legal[legal.indexOf(place.column) + across];
    return !column ? place : column === task.column ? home : { column };
  }
  if (place.column !== task.column) return place;
  const gaps = gapsFor(task, own);
  const index = gaps.indexOf(place.before) + down;
  return index < 0 || index >= gaps.length ? place : { column: task.column, before: gaps[index] };
}

/** Each `before` that gives another order. The gaps just above and just below the task are one. */
const gapsFor = (task: Task, own: Task[]) =>
  [...own.map(({ id }) => id), undefined].toSpliced(own.indexOf(task) + 1, 1);

function describe(task: Task, place: Place | undefined, own: Task[]) {
  if (!place) return `#${task.id} can't go here`;
  const move = moveTo(task, place.column);
  if (move) return `#${task.id} to ${COLUMNS[place.column].title}: ${move.label}`;
  const gap = gapsFor(task, own).indexOf(place.before);
  return `#${task.id} in place ${(gap < 0 ? own.indexOf(task) : gap) + 1} of ${own.length}`;
}
