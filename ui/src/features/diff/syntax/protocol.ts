/** Texts are coloured this many lines at a time. */
export const CHUNK = 100;

export interface Request {
  /** Identifies the text, so that the worker can resume from the state that it saved for it. */
  source: string;
  path: string;
  /**
   * The number of the chunk that `lines` begin with. Only their last chunk is wanted; the others set the
   * grammar's state.
   */
  firstChunk: number;
  lines: string[];
}

export type Kind = "keyword" | "string" | "comment" | "function" | "type" | "constant" | "property";

export type Token = [start: number, end: number, kind: Kind];

/** The tokens of each line of the chunk. `null` if the file's language is not known. */
export type Reply = Token[][] | null;
