/** Texts are coloured this many lines at a time. */
export const CHUNK = 100;

export interface Request {
  /** Names the text, so that the worker can carry on from where it got to. */
  source: string;
  path: string;
  /** The chunk that `lines` begin with. Their last chunk is the one wanted, and the others lead up to it. */
  firstChunk: number;
  lines: string[];
}

export type Kind = "keyword" | "string" | "comment" | "function" | "type" | "constant" | "property";

export type Token = [start: number, end: number, kind: Kind];

/** The tokens of each line of the chunk. `null` if the file's language is not known. */
export type Reply = Token[][] | null;
