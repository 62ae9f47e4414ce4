import type { PersistStorage } from "zustand/middleware";

type Fields = Record<string, string | undefined>;

/**
 * Storage for zustand's `persist` that keeps each field as an entry of its own in localStorage, named `NAME.FIELD`.
 * It writes only the fields that have changed, so two tabs don't overwrite each other's.
 *
 * Several stores can share a name. `groups` says which fields are this store's, by their part before the first dot.
 */
export function entryPerField<State extends Fields>(groups: readonly string[]): PersistStorage<State> {
  let stored: Fields = {};

  function readFields(name: string): Fields {
    const fields: Fields = {};
    for (const [key, value] of Object.entries<string>(localStorage)) {
      const [prefix, group = ""] = key.split(".");
      if (prefix === name && groups.includes(group)) fields[key.slice(name.length + 1)] = value;
    }
    return fields;
  }

  return {
    getItem(name) {
      stored = readFields(name);
      return { state: stored as State };
    },
    setItem(name, { state }) {
      for (const [field, value] of Object.entries(state)) {
        if (value !== undefined && value !== stored[field]) localStorage.setItem(`${name}.${field}`, value);
      }
      for (const field of Object.keys(stored)) {
        if (stored[field] !== undefined && state[field] === undefined)
          localStorage.removeItem(`${name}.${field}`);
      }
      stored = state;
    },
    removeItem(name) {
      for (const field of Object.keys(readFields(name))) localStorage.removeItem(`${name}.${field}`);
      stored = {};
    },
  };
}
