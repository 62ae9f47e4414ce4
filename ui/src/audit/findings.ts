import type { Finding } from "../api/types";
import { createStore } from "../app/store";
import type { MarkState } from "../jobs/Mark";

/** `key` is its row's. */
export type Sought = { key: string; file: string | null };

/** The finding that the diff should bring into view. The diff clears it once it has. */
export const soughtFinding = createStore<Sought | null>(null);

/** Identical lines share an id. */
export const findingKey = ({ id, line }: Finding) => `finding ${id} ${line}`;

export const stopsMerge = ({ severity, waiver }: Finding) => severity === "failure" && waiver === null;

export const markOf = (finding: Finding): MarkState =>
  finding.waiver !== null ? "none" : stopsMerge(finding) ? "failed" : "warning";
