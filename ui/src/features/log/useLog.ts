import { type QueryKey, useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import type { LogQuery } from "../../api/client";
import type { LogPage } from "../../api/types";
import type { KeyedLine } from "./transcript";

/** Neighbouring pages of the log, joined. */
type Pages = { lines: KeyedLine[]; start: number; end: number; size: number };

/** Reads a log from `turn`, or else its last page. Once it has reached the end, it keeps adding new lines. */
export function useLog(key: QueryKey, readPage: (query: LogQuery) => Promise<LogPage>, turn?: number) {
  const queryKey = [...key, turn];
  const known = () => queryClient.getQueryData<Pages>(queryKey);

  async function read(query: LogQuery): Promise<Pages> {
    const page = await readPage(query);
    return { ...page, lines: page.lines.map((line, index) => ({ ...line, key: `${page.start}:${index}` })) };
  }

  async function catchUp(): Promise<Pages> {
    const before = known();
    if (!before) return turn === undefined ? read({}).then(following) : read({ turn });
    if (before.end < before.size) return before;
    let added = await read({ after: before.end });
    while (added.end < added.size) {
      const next = await read({ after: added.end });
      if (next.end === added.end) break;
      added = join(added, next);
    }
    // The reader may have loaded an earlier page meanwhile, so this joins onto the newest state.
    return join(known() ?? before, following(added));
  }

  const log = useQuery({ queryKey, queryFn: catchUp, gcTime: 0, structuralSharing: false });
  const extending = useMutation({
    mutationFn: read,
    onSuccess: (page) => queryClient.setQueryData<Pages>(queryKey, (pages) => pages && join(pages, page)),
  });
  return { log, extending };
}

/** Marks the pages as reaching the log's end. A half-written last line is left for the next push. */
const following = (pages: Pages): Pages => ({ ...pages, size: pages.end });

function join(pages: Pages, page: Pages): Pages {
  if (page.start === pages.end)
    return { ...page, start: pages.start, lines: [...pages.lines, ...page.lines] };
  if (page.end === pages.start)
    return { ...pages, start: page.start, lines: [...page.lines, ...pages.lines] };
  return pages;
}
