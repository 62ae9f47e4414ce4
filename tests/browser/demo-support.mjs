// The demo's project, for tests that need an agent at work.

import { createFastWorld } from "./support.mjs";

export const RETRY = { id: 1, title: "Retry failed uploads" };
export const REMOVE_SCRIPT = { id: 2, title: "Remove the old upload script" };
export const SIZES = { id: 3, title: "Show sizes in kB and MB" };

/** `demo` is the sample repository, with its `.project`. */
export async function demoWorld(t) {
  const world = createFastWorld(t);
  const project = await world.muster("demo");
  return { world, demo: Object.assign(world.at(project.path), { project }) };
}
