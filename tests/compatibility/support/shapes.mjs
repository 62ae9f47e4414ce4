// The fields and types of JSON results.
//
// A shape maps each field to the types that it was seen with. A type is "null", "string", "number", "boolean",
// `{list: types}`, or `{object: name}`, which names another shape. Objects with the same fields share one shape,
// named for the first place that had it.

import { isDeepStrictEqual } from "node:util";

const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

/** `results` is a list of `[step, value]`. Gives the shapes; the one called `steps` has a field for each step. */
export function shapesOf(results) {
  const shapes = { steps: {} };
  const names = new Map();

  function typeOf(value, place) {
    if (kindOf(value) !== "object") return kindOf(value);
    const fields = Object.keys(value).sort().join();
    if (!names.has(fields)) names.set(fields, place in shapes ? `${place} (${names.size})` : place);
    const name = names.get(fields);
    shapes[name] ??= {};
    for (const [field, inner] of Object.entries(value))
      addField(shapes[name], field, inner, `${name}.${field}`);
    return { object: name };
  }

  function add(types, value, place) {
    if (Array.isArray(value)) {
      if (!types.some((type) => type.list)) types.push({ list: [] });
      for (const item of value) add(types.find((type) => type.list).list, item, `${place}[]`);
    } else {
      const type = typeOf(value, place);
      if (!types.some((other) => isDeepStrictEqual(other, type))) types.push(type);
    }
  }

  function addField(shape, field, value, place) {
    shape[field] ??= [];
    add(shape[field], value, place);
  }

  for (const [step, value] of results) addField(shapes.steps, step, value, step);
  return shapes;
}

/** How `value` departs from all of `types`. Nothing is known of a list that was empty, or a field that was null. */
export function departures(shapes, types, value, place) {
  if (value === undefined) return [`${place} is missing`];
  if (types.every((type) => type === "null") || types.includes(kindOf(value))) return [];
  const attempts = types.flatMap(({ list, object }) => {
    if (list && kindOf(value) === "list") {
      return [value.flatMap((item) => departures(shapes, list, item, `${place}[]`))];
    }
    if (object && kindOf(value) === "object") {
      const fields = Object.entries(shapes[object]);
      return [
        fields.flatMap(([field, inner]) => departures(shapes, inner, value[field], `${place}.${field}`)),
      ];
    }
    return [];
  });
  const [closest] = attempts.sort((a, b) => a.length - b.length);
  return closest ?? [`${place} is now ${kindOf(value)}`];
}
