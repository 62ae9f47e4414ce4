const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** `at` is in milliseconds. The day shows unless it is today. */
export function Time({ at, className }: { at: number; className?: string }) {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return (
    <time className={className} dateTime={date.toISOString()} title={date.toLocaleString()}>
      {today ? CLOCK.format(date) : `${DAY.format(date)}, ${CLOCK.format(date)}`}
    </time>
  );
}
