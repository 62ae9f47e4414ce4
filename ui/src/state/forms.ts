// The edits in a form, kept until they are saved or discarded.

import { setTyped, type TypedKey, typed, useTyped } from "./typed";

/** `began` has, for each edited field, the saved value that its edit started from. */
type Kept<Fields> = { edits: Partial<Fields>; began?: Partial<Fields> };

/** A field that was edited here, and has been saved with another value somewhere else. */
export type Clash<Fields> = { field: keyof Fields; mine: unknown; theirs: unknown };

export type FormDraft<Fields extends object> = ReturnType<typeof useForm<Fields>>;

const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

function pick<Fields extends object>(from: Partial<Fields>, fields: (keyof Fields)[]) {
  return Object.fromEntries(
    fields.filter((field) => field in from).map((field) => [field, from[field]]),
  ) as Partial<Fields>;
}

const fieldsOf = <Fields extends object>(some: Partial<Fields>) => Object.keys(some) as (keyof Fields)[];

/**
 * `saved` has the values to start from. Only the edited fields are kept, so the others follow `saved` when it
 * changes.
 */
export function useForm<Fields extends object>(key: TypedKey, saved: Fields) {
  function read(json: string | undefined): Required<Kept<Fields>> {
    const { edits, began = {} }: Kept<Fields> = json ? JSON.parse(json) : { edits: {} };
    const differs = (field: keyof Fields) => !isSame(edits[field], saved[field]);
    const edited = fieldsOf(edits).filter(differs);
    return { edits: pick(edits, edited), began: pick<Fields>(began, edited) };
  }

  function change(fields: Partial<Fields>, restarted: (keyof Fields)[] = []) {
    const { edits, began } = read(typed.getState()[key]);
    const kept: Kept<Fields> = {
      edits: { ...edits, ...fields },
      began: { ...pick(saved, fieldsOf(fields)), ...began, ...pick(saved, restarted) },
    };
    setTyped(key, JSON.stringify(kept));
  }

  const { edits, began } = read(useTyped(key)[0]);
  const clashes = fieldsOf(began)
    .filter((field) => !isSame(began[field], saved[field]))
    .map((field): Clash<Fields> => ({ field, mine: edits[field], theirs: saved[field] }));

  return {
    values: { ...saved, ...edits } as Fields,
    edits,
    isEdited: fieldsOf(edits).length > 0,
    clashes,
    /** What a save names as the version that it started from. */
    before: (...fields: (keyof Fields)[]) => pick(began, fields),
    edit: (fields: Partial<Fields>) => change(fields),
    keepMine: (field: keyof Fields) => change({}, [field]),
    takeTheirs: (field: keyof Fields) => change(pick(saved, [field])),
    discard: () => setTyped(key, ""),
  };
}
