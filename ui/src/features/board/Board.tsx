import { memo, useMemo } from "react";
import type { Column, ProjectId, Task } from "../../api/types";
import { Button } from "../../kit/Button";
import { Empty, Loading } from "../../kit/States";
import { plural } from "../../lib/format";
import { COLUMNS, isOpen } from "../../widgets/task/status";
import { BoardColumn } from "./BoardColumn";
import { DragAndDrop } from "./DragAndDrop";
import { FilterBar } from "./FilterBar";
import { isSet, type Matches, NO_FILTER, useFilter, useMatches } from "./filter";
import { useCardKeys } from "./selection";

type Props = { project: ProjectId; tasks: Task[]; deleted: Task[] | undefined };

export function Board({ project, tasks, deleted }: Props) {
  const all = useMemo(() => tasks.concat(deleted ?? []), [tasks, deleted]);
  const [filter, changeFilter] = useFilter(project);
  const { matches, searching, caveat } = useMatches(project, all, filter);
  useCardKeys();

  return (
    <>
      <FilterBar tasks={tasks} filter={filter} onChange={changeFilter}>
        {caveat && `${caveat} · `}
        {matches.tasks.length} of {plural(all.length, "task")}
      </FilterBar>
      {matches.tasks.length > 0 ? (
        <Columns matches={matches} filtered={isSet(filter)} />
      ) : searching ? (
        <Loading>Searching…</Loading>
      ) : (
        <Empty
          title="Nothing matches"
          action={<Button onClick={() => changeFilter(NO_FILTER)}>Clear the filters</Button>}
        >
          Try fewer words or fewer filters. Titles, descriptions, labels and comments are searched.
        </Empty>
      )}
    </>
  );
}

const ORDER = Object.keys(COLUMNS) as Column[];

const Columns = memo(function Columns({ matches, filtered }: { matches: Matches; filtered: boolean }) {
  const { tasks, excerpts } = matches;
  const columns = Object.fromEntries(
    ORDER.map((column) => [column, tasks.filter((task) => task.column === column && isOpen(task))]),
  ) as Record<Column, Task[]>;
  const kept = tasks.filter((task) => task.status !== "deleted");
  const folds: Partial<Record<Column, Record<string, Task[]>>> = {
    todo: { deleted: tasks.filter((task) => task.status === "deleted") },
    approved: {
      merged: kept.filter((task) => task.mergedCommit),
      closed: kept.filter((task) => task.closed),
    },
  };

  return (
    <DragAndDrop columns={columns}>
      {(drag) =>
        ORDER.map((column) => (
          <BoardColumn
            key={column}
            column={column}
            tasks={columns[column]}
            ended={folds[column]}
            excerpts={excerpts}
            filtered={filtered}
            drag={drag}
          />
        ))
      }
    </DragAndDrop>
  );
});
