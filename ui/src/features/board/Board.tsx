import { useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useDeferredValue } from "react";
import { boardQuery, type LoadedBoard } from "../../api/board";
import type { Column, ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Empty, Loading, Unavailable } from "../../kit/States";
import { plural } from "../../lib/format";
import { COLUMNS } from "../../widgets/task/status";
import { BoardColumn } from "./BoardColumn";
import { DragAndDrop } from "./DragAndDrop";
import { FilterBar } from "./FilterBar";
import { isSet, NO_FILTER, queryOf, useFilter } from "./filter";
import { type Paging, usePaging } from "./paging";
import { useCardKeys } from "./selection";

/** `whenEmpty` is shown while the project has no task. */
export function Board({ project, whenEmpty }: { project: ProjectId; whenEmpty: ReactNode }) {
  const [typed, changeFilter] = useFilter(project);
  const filter = useDeferredValue(typed);
  const paging = usePaging(project, filter);
  const reading = useQuery(boardQuery(project, { ...queryOf(filter), ...paging.limits }));
  const board = reading.data;
  useCardKeys();

  // A filter that could not be applied stays on screen, so that it can be changed.
  if (!board && !isSet(typed)) return <Unavailable query={reading} />;
  if (board?.total === 0) return whenEmpty;
  const matching = Object.values(board?.sections ?? {}).reduce((sum, { count }) => sum + count, 0);

  function content() {
    if (!board) return <Unavailable query={reading} />;
    if (matching > 0) return <Columns board={board} paging={paging} />;
    if (reading.isPlaceholderData) return <Loading>Searching…</Loading>;
    return (
      <Empty
        title="Nothing matches"
        action={<Button onClick={() => changeFilter(NO_FILTER)}>Clear the filters</Button>}
      >
        Try fewer words or fewer filters. Titles, descriptions, labels and comments are searched.
      </Empty>
    );
  }

  return (
    <>
      <FilterBar project={project} filter={typed} onChange={changeFilter}>
        {board && `${matching} of ${plural(board.total, "task")}`}
      </FilterBar>
      {content()}
    </>
  );
}

const ORDER = Object.keys(COLUMNS) as Column[];

const Columns = memo(function Columns({ board, paging }: { board: LoadedBoard; paging: Paging }) {
  return (
    <DragAndDrop columns={board.sections}>
      {(drag) =>
        ORDER.map((column) => (
          <BoardColumn key={column} column={column} board={board} paging={paging} drag={drag} />
        ))
      }
    </DragAndDrop>
  );
});
