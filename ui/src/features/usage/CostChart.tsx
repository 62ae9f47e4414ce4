import { useState } from "react";
import type { Usage, UsageRow } from "../../api/types";
import { Button } from "../../kit/Button";
import { capitalised, plural } from "../../lib/format";
import { Avatar } from "../../widgets/Avatar";
import { cost, costAndTurns, money } from "../../widgets/usage";
import styles from "./CostChart.module.css";
import { daysToChart, shortDay, total, withStepsJoined } from "./days";

type Measure = {
  of: (usage: Usage) => number;
  amount: (value: number) => string;
  sum: (usage: Usage) => string;
  /** Whether some of the cost is unknown, so that the bar may be too short. */
  unknown: (usage: Usage) => boolean;
};

const MEASURES = {
  Cost: {
    of: ({ dollars }) => dollars ?? 0,
    amount: money,
    sum: cost,
    unknown: ({ dollars, unpricedTurns }) => dollars === null || unpricedTurns > 0,
  },
  Turns: {
    of: ({ turns }) => turns,
    amount: (turns) => plural(turns, "turn"),
    sum: ({ turns }) => plural(turns, "turn"),
    unknown: () => false,
  },
} satisfies Record<string, Measure>;

const DAYS_PER_TICK = 7;

/** A row of bars for each member, all on one scale, so that no colour has to tell them apart. */
export function CostChart({ rows: reported }: { rows: UsageRow[] }) {
  const rows = withStepsJoined(reported);
  const [name, setName] = useState<keyof typeof MEASURES>(total(rows).dollars ? "Cost" : "Turns");
  const measure: Measure = MEASURES[name];
  const days = daysToChart(rows, new Date());
  const members = [...new Set(rows.map(({ member }) => member))]
    .map((member) => ({ member, own: rows.filter((row) => row.member === member) }))
    .sort((a, b) => measure.of(total(b.own)) - measure.of(total(a.own)));
  const most = Math.max(...rows.map(measure.of));

  return (
    <figure className={styles.figure} aria-label={`${name} by day and member`}>
      <div className={styles.top}>
        <p>
          <b>{capitalised(measure.sum(total(rows)))}</b> in 30 days
        </p>
        {(["Cost", "Turns"] as const).map((other) => (
          <Button
            key={other}
            size="small"
            variant={other === name ? "plain" : "quiet"}
            aria-pressed={other === name}
            onClick={() => setName(other)}
          >
            {other}
          </Button>
        ))}
      </div>
      <div className={styles.chart}>
        {members.map(({ member, own }) => (
          <div key={member} className={styles.row}>
            <span className={styles.member} title={member}>
              <Avatar name={member} />
              <span>{member}</span>
            </span>
            <div className={styles.days}>
              {days.map((day) => (
                <Day
                  key={day}
                  day={day}
                  row={own.find((row) => row.day === day)}
                  measure={measure}
                  most={most}
                />
              ))}
            </div>
            <span className={styles.sum}>{measure.sum(total(own))}</span>
          </div>
        ))}
        <div className={styles.axis} aria-hidden>
          {days.map((day, index) => (
            <span key={day}>{(days.length - 1 - index) % DAYS_PER_TICK === 0 && shortDay(day)}</span>
          ))}
        </div>
      </div>
      <figcaption className={styles.legend}>
        {most > 0 && <span>The tallest bar is {measure.amount(most)}.</span>}
        {rows.some(measure.unknown) && (
          <span>
            <b>?</b> marks a day with turns whose cost the agent did not report.
          </span>
        )}
      </figcaption>
    </figure>
  );
}

type DayProps = { day: string; row: UsageRow | undefined; measure: Measure; most: number };

function Day({ day, row, measure, most }: DayProps) {
  if (!row) return <span className={styles.day} />;
  const value = measure.of(row);
  const reading = `${row.member}, ${shortDay(day)}: ${costAndTurns(row)}`;
  return (
    <span className={styles.day} role="img" aria-label={reading} title={reading}>
      {measure.unknown(row) && <span className={styles.unknown}>?</span>}
      {value > 0 && <span className={styles.bar} style={{ height: `${(value / most) * 100}%` }} />}
    </span>
  );
}
