import { type ReactNode, useMemo } from "react";
import type { LogQuery } from "../../api/client";
import { Button } from "../../kit/Button";
import { Feed } from "../../kit/Feed";
import { Unavailable } from "../../kit/States";
import { Entry } from "./Entry";
import { transcript } from "./transcript";
import type { useLog } from "./useLog";

type Props = {
  label: string;
  reading: ReturnType<typeof useLog>;
  /** The agent is in a turn. */
  busy: boolean;
  /** The turn to open the log at. */
  turn?: number;
  footer: ReactNode;
  /** Shown after the last entry. */
  children?: ReactNode;
};

export function LogFeed({ label, reading: { log, extending }, busy, turn, footer, children }: Props) {
  const lines = useMemo(() => transcript(log.data?.lines ?? []), [log.data]);
  if (!log.data) return <Unavailable query={log} />;

  const { start, end, size } = log.data;
  const isAtEnd = end >= size;
  const liveTurn = busy && isAtEnd ? lines.findLast(({ entry }) => entry.kind !== "said")?.turn : undefined;
  const lastPrompt = lines.findLastIndex(({ entry }) => entry.kind === "prompt");
  const more = (label: string, query: LogQuery) => (
    <Button variant="quiet" size="small" busy={extending.isPending} onClick={() => extending.mutate(query)}>
      {label}
    </Button>
  );
  return (
    <Feed label={label} fromTop={turn !== undefined} firstEntry={start} footer={footer}>
      {start > 0 && more("Show earlier", { before: start })}
      {lines.map((line, index) => (
        <Entry
          key={line.key}
          line={line}
          live={line.turn === liveTurn}
          highlighted={line.turn === turn}
          isAfterLastPrompt={isAtEnd && index > lastPrompt}
        />
      ))}
      {end < size && more("Show later", { after: end })}
      {children}
    </Feed>
  );
}
