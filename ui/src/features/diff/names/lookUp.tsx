// The ways into the navigator: from a name, from the pointer, and from a block.

import type { MouseEvent } from "react";
import type { TaskRef } from "../../../api/client";
import type { PagedDiff } from "../../../api/pagedDiff";
import type { RevisionNumber } from "../../../api/types";
import { openDialog } from "../../../state/dialogs";
import type { Block } from "../model/blocks";
import { Navigator } from "./Navigator";
import { nameAtPointer, namesIn } from "./words";

const MOST_OFFERED = 40;

export const lookUp = (task: TaskRef, revision: RevisionNumber, name: string) =>
  openDialog(<Navigator task={task} revision={revision} start={{ kind: "uses", name }} />);

export function lookUpAtPointer(task: TaskRef, revision: RevisionNumber, event: MouseEvent) {
  const name = nameAtPointer(event);
  if (name) lookUp(task, revision, name);
}

/** Looks up the selected word, or else offers the functions that the block changes and the names in its lines. */
export function lookUpIn({ task, diff }: { task: TaskRef; diff: PagedDiff }, { hunks, changes }: Block) {
  const [selected, ...more] = namesIn(getSelection()?.toString() ?? "");
  if (selected && more.length === 0) return lookUp(task, diff.revision, selected);
  const functions = (diff.aids?.functions ?? []).filter(({ hunkIds }) =>
    hunks.some(({ id }) => hunkIds.includes(id)),
  );
  const lines = changes.flatMap(({ added, removed }) => [...added, ...removed]);
  const names = [...new Set(lines.flatMap(namesIn))].slice(0, MOST_OFFERED);
  openDialog(<Navigator task={task} revision={diff.revision} start={{ kind: "choice", functions, names }} />);
}
