import type { Job } from "../../api/types";
import { linesWithSigns, withSigns } from "../../lib/invisible";
import styles from "./Jobs.module.css";

const MOST_IN_A_ROW = 5;

/** The names of a check's first failing tests, from its report. */
export function FailedTestNames({ job }: { job: Job }) {
  const names = [...new Set(job.failedTests?.map(({ name }) => withSigns(name)))];
  if (names.length === 0) return null;
  return (
    <ul className={styles.testNames} aria-label="Failing tests">
      {names.slice(0, MOST_IN_A_ROW).map((name) => (
        <li key={name} title={name}>
          {name}
        </li>
      ))}
      {names.length > MOST_IN_A_ROW && <li data-more>and {names.length - MOST_IN_A_ROW} more</li>}
    </ul>
  );
}

/** All of a check's failing tests, each with its message. */
export function FailedTests({ job: { failedTests } }: { job: Job }) {
  if (!failedTests?.length) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: only with the focus in it can keys scroll it.
    <ul className={styles.tests} aria-label="Failing tests" tabIndex={0}>
      {failedTests.map(({ name, message }, index) => (
        <li key={index}>
          <b>{withSigns(name)}</b>
          {message && <pre>{linesWithSigns(message)}</pre>}
        </li>
      ))}
    </ul>
  );
}
