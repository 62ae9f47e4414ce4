// The verdicts on hunks, functions and tests, each with its reason and its experiment.

import { type ReactNode, useState } from "react";
import type { TaskRef } from "../../api/client";
import type { HunkEvidence, TestEvidence } from "../../api/types";
import { Button } from "../../kit/Button";
import { sentence } from "../../kit/ProblemText";
import { withSigns } from "../../lib/invisible";
import { closeDialog } from "../../state/dialogs";
import { href } from "../../state/route";
import { placeName } from "../threads/Quote";
import styles from "./Evidence.module.css";
import { Experiment } from "./Experiment";
import { MarkLabel } from "./MarkLabel";
import { byCare, type Mark, markOfFunction, markOfHunk, markOfTest } from "./marks";

const LISTED_AT_FIRST = 20;
const MOST_TESTS_NAMED = 8;

type Shared = { task: TaskRef; isStale: boolean };

type HunksProps = Shared & { hunks: HunkEvidence[]; title?: string; opensFirst?: boolean };

/** With `opensFirst`, the experiment that matters most starts unfolded. */
export function HunkResults({ hunks, title, opensFirst = false, ...shared }: HunksProps) {
  return (
    <List title={title} items={byCare(hunks, markOfHunk)}>
      {(hunk, index) => (
        <HunkResult key={hunk.id} {...shared} hunk={hunk} startsOpen={opensFirst && index === 0} />
      )}
    </List>
  );
}

function HunkResult({ hunk, startsOpen, ...shared }: Shared & { hunk: HunkEvidence; startsOpen: boolean }) {
  const { id, path, line, functions } = hunk;
  const link = (
    <a href={href.task(shared.task, "changes", { file: path, hunk: id, line })} onClick={closeDialog}>
      <code>{placeName(path, line, null)}</code>
    </a>
  );
  return (
    <Result
      {...shared}
      name={link}
      mark={markOfHunk(hunk)}
      found={hunk}
      startsOpen={startsOpen && functions.length === 0}
    >
      <List title="With a function's body emptied" items={byCare(functions, markOfFunction)}>
        {(it, index) => (
          <Result
            key={`${it.line} ${it.name}`}
            {...shared}
            name={<code>{`${withSigns(it.name)}, line ${it.line}`}</code>}
            mark={markOfFunction(it)}
            found={it}
            startsOpen={startsOpen && index === 0}
          />
        )}
      </List>
    </Result>
  );
}

export function TestResults({
  tests,
  hollow,
  ...shared
}: Shared & { tests: TestEvidence[]; hollow: boolean }) {
  const markOf = (test: TestEvidence) => markOfTest(test, hollow);
  return (
    <List title="New and changed tests" items={byCare(tests, markOf)}>
      {(test) => (
        <Result
          key={`${test.path} ${test.line} ${test.name}`}
          {...shared}
          name={<span title={test.path ?? undefined}>{withSigns(test.name)}</span>}
          mark={markOf(test)}
          found={test}
        />
      )}
    </List>
  );
}

type ResultProps = Shared & {
  name: ReactNode;
  mark: Mark;
  found: { reason: string; experiment: number | null; tests?: string[] };
  startsOpen?: boolean;
  children?: ReactNode;
};

function Result({ task, isStale, name, mark, found, startsOpen, children }: ResultProps) {
  const { reason, experiment } = found;
  const tests = [...new Set(found.tests)];
  return (
    <div className={styles.result}>
      <header>
        {name}
        <MarkLabel mark={mark} isStale={isStale} />
      </header>
      <p className={styles.detail}>{sentence(withSigns(reason))}</p>
      {tests.length > 0 && (
        <ul className={styles.names} aria-label="Tests that fail without it">
          {tests.slice(0, MOST_TESTS_NAMED).map((test) => (
            <li key={test}>{withSigns(test)}</li>
          ))}
          {tests.length > MOST_TESTS_NAMED && <li>and {tests.length - MOST_TESTS_NAMED} more</li>}
        </ul>
      )}
      {experiment !== null && <Experiment task={task} id={experiment} startsOpen={startsOpen} />}
      {children}
    </div>
  );
}

type ListProps<Item> = { title?: string; items: Item[]; children: (item: Item, index: number) => ReactNode };

function List<Item>({ title, items, children: render }: ListProps<Item>) {
  const [listed, setListed] = useState(LISTED_AT_FIRST);
  if (items.length === 0) return null;
  return (
    <div className={styles.list}>
      {title && <h3>{title}</h3>}
      {items.slice(0, listed).map(render)}
      {items.length > listed && (
        <Button variant="quiet" size="small" onClick={() => setListed(Number.POSITIVE_INFINITY)}>
          Show {items.length - listed} more
        </Button>
      )}
    </div>
  );
}
