import { type ReactNode, useMemo } from "react";
import type { LogQuery } from "../api/types";
import { Button } from "../components/Button";
import { Unavailable } from "../components/States";
import { Feed } from "../task/Feed";
import { Entry } from "./Entry";
import { transcript } from "./transcript";
import type { useLog } from "./useLog";

type Props = {
  label: string;
  reading: ReturnType<typeof useLog>;
  /** Its agent is in a turn. */
  busy: boolean;
  /** The turn that it was opened at. */
  turn?: number;
  footer: ReactNode;
  /** Follows the last entry. */
  children?: ReactNode;
};

export function LogFeed({ label, reading: { log, extending }, busy, turn, footer, children }: Props) {
  const lines = useMemo(() => transcript(log.data?.lines ?? []), [log.data]);
  if (!log.data) return <Unavailable query={log} />;

  const { start, end, size } = log.data;
  const liveTurn = busy && end >= size ? lines.at(-1)?.turn : undefined;
  const more = (label: string, query: LogQuery) => (
    <Button variant="quiet" size="small" busy={extending.isPending} onClick={() => extending.mutate(query)}>
      {label}
    </Button>
  );
  return (
    <Feed label={label} fromTop={turn !== undefined} firstEntry={start} footer={footer}>
      {start > 0 && more("Show earlier", { before: start })}
      {lines.map((line) => (
        <Entry key={line.key} line={line} live={line.turn === liveTurn} sought={line.turn === turn} />
      ))}
      {end < size && more("Show later", { after: end })}
      {children}
    </Feed>
  );
}
