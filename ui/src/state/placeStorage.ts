// Keeps the places of the tasks that were last read in localStorage.

const PREFIX = "muster.place.";
const MOST_KEPT = 100;
/** A place changes with every frame of a scroll, so changes are gathered. */
const GATHER_MS = 250;

const unwritten = new Map<string, object>();
let timer: ReturnType<typeof setTimeout> | undefined;

function replacer(_key: string, value: unknown) {
  if (value instanceof Map) return { $map: [...value] };
  return value instanceof Set ? { $set: [...value] } : value;
}

function reviver(_key: string, value: { $map?: [string, unknown][]; $set?: unknown[] } | null) {
  if (value?.$map) return new Map(value.$map);
  return value?.$set ? new Set(value.$set) : value;
}

function read(name: string): { at: number; place: object } | undefined {
  const json = localStorage.getItem(name);
  return json ? JSON.parse(json, reviver) : undefined;
}

export const loadPlace = (uuid: string) => read(PREFIX + uuid)?.place;

export function storePlace(uuid: string, place: object) {
  unwritten.set(uuid, place);
  timer ??= setTimeout(write, GATHER_MS);
}

function write() {
  clearTimeout(timer);
  timer = undefined;
  for (const [uuid, place] of unwritten) {
    unwritten.delete(uuid);
    if (localStorage.getItem(PREFIX + uuid) === null) makeRoom();
    localStorage.setItem(PREFIX + uuid, JSON.stringify({ at: Date.now(), place }, replacer));
  }
}

function makeRoom() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  if (names.length < MOST_KEPT) return;
  const newestFirst = names
    .map((name) => ({ name, at: read(name)?.at ?? 0 }))
    .sort((one, other) => other.at - one.at);
  for (const { name } of newestFirst.slice(MOST_KEPT - 1)) localStorage.removeItem(name);
}

addEventListener("pagehide", write);
