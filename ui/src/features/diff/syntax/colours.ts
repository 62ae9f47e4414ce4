// Asks the worker for the colours of the lines on screen, a chunk at a time. Lines are plain until it answers.

import { createStore } from "zustand";
import { CHUNK, type Reply, type Request, type Token } from "./protocol";

/** A text to colour. It is read whole, since a line's colours depend on what came before it. */
export interface Source {
  id: string;
  path: string;
  lines: () => Promise<string[]>;
}

/** Colouring starts at most this many chunks before the wanted one, so that it stays fast deep in a long file. */
const LEAD_CHUNKS = 20;
const CHUNKS_KEPT = 300;
/** A worker that takes longer is ended, because a grammar can backtrack without end on some text. */
const TIMEOUT_MS = 20_000;

const chunks = new Map<string, Chunk>();
const wanted = new Set<Chunk>();
const plainPaths = new Set<string>();
let worker: Worker | undefined;
let working = false;

class Chunk {
  private readonly store = createStore<{ tokens?: Token[][] }>(() => ({}));
  private readers = 0;

  constructor(
    private readonly source: Source,
    private readonly number: number,
  ) {}

  readonly get = () => this.store.getState().tokens;

  /** A chunk is queued for colouring only while a line on screen subscribes to it. */
  readonly subscribe = (listener: () => void) => {
    const unsubscribe = this.store.subscribe(listener);
    this.readers++;
    if (!this.get()) wanted.add(this);
    void work();
    return () => {
      unsubscribe();
      if (--this.readers === 0) wanted.delete(this);
    };
  };

  async colour() {
    const { id, path } = this.source;
    if (plainPaths.has(path)) return this.store.setState({ tokens: [] });
    const firstChunk = Math.max(0, this.number - LEAD_CHUNKS);
    const text = await this.source.lines().catch(() => []);
    if (text.length <= this.number * CHUNK) return;
    const lines = text.slice(firstChunk * CHUNK, (this.number + 1) * CHUNK);
    const reply = await ask({ source: id, path, firstChunk, lines });
    if (!reply) plainPaths.add(path);
    this.store.setState({ tokens: reply ?? [] });
  }
}

/** The chunk that holds line `index`, counted from 0. */
export function chunkOf(source: Source, index: number): Chunk {
  const number = Math.floor(index / CHUNK);
  const key = `${source.id} ${number} ${source.path}`;
  const chunk = chunks.get(key) ?? new Chunk(source, number);
  chunks.delete(key);
  chunks.set(key, chunk);
  const [oldest] = chunks.keys();
  if (oldest && chunks.size > CHUNKS_KEPT) chunks.delete(oldest);
  return chunk;
}

async function work() {
  if (working) return;
  working = true;
  for (const chunk of wanted) {
    await chunk.colour();
    wanted.delete(chunk);
  }
  working = false;
}

function ask(request: Request): Promise<Reply> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const asked = worker;
  return new Promise((resolve) => {
    const timer = setTimeout(giveUp, TIMEOUT_MS);
    function giveUp() {
      clearTimeout(timer);
      asked.terminate();
      worker = undefined;
      resolve(null);
    }
    asked.onerror = giveUp;
    asked.onmessage = ({ data }: MessageEvent<Reply>) => {
      clearTimeout(timer);
      resolve(data);
    };
    asked.postMessage(request);
  });
}
