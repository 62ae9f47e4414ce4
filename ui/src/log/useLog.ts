import { type QueryKey, useMutation, useQuery } from "@tanstack/react-query";
import { queryClient } from "../api/cache";
import type { LogPage, LogQuery } from "../api/types";
import type { KeyedLine } from "./transcript";

/** Neighbouring pages of the log, joined. */
type Stretch = { lines: KeyedLine[]; start: number; end: number; size: number };

/** Opens at `turn`, or else at the tail. Once it reaches the log's end, it follows it. */
export function useLog(key: QueryKey, readPage: (query: LogQuery) => Promise<LogPage>, turn?: number) {
  const queryKey = [...key, turn];
  const known = () => queryClient.getQueryData<Stretch>(queryKey);

  async function read(query: LogQuery): Promise<Stretch> {
    const page = await readPage(query);
    return { ...page, lines: page.lines.map((line, index) => ({ ...line, key: `${page.start}:${index}` })) };
  }

  async function catchUp(): Promise<Stretch> {
    const before = known();
    if (!before) return turn === undefined ? read({}).then(following) : read({ turn });
    if (before.end < before.size) return before;
    let added = await read({ after: before.end });
    while (added.end < added.size) {
      const next = await read({ after: added.end });
      if (next.end === added.end) break;
      added = join(added, next);
    }
    // An earlier page may have come meanwhile.
    return join(known() ?? before, following(added));
  }

  const log = useQuery({ queryKey, queryFn: catchUp, gcTime: 0, structuralSharing: false });
  const extending = useMutation({
    mutationFn: read,
    onSuccess: (page) =>
      queryClient.setQueryData<Stretch>(queryKey, (stretch) => stretch && join(stretch, page)),
  });
  return { log, extending };
}

/** Takes a stretch as reaching the log's end. A line that is half written is left for the next push. */
const following = (stretch: Stretch): Stretch => ({ ...stretch, size: stretch.end });

function join(stretch: Stretch, page: Stretch): Stretch {
  if (page.start === stretch.end)
    return { ...page, start: stretch.start, lines: [...stretch.lines, ...page.lines] };
  if (page.end === stretch.start)
    return { ...stretch, start: page.start, lines: [...page.lines, ...stretch.lines] };
  return stretch;
}
