import { tourCommands } from "../tours/commands.mjs";
import { tourRoutes } from "../tours/routes.mjs";
import { tourTools } from "../tours/tools.mjs";
import { openBoard } from "./board.mjs";

const TOURS = { commands: tourCommands, routes: tourRoutes, tools: tourTools };

export const TOUR_NAMES = Object.keys(TOURS);

/** Takes one tour of a release's board, and gives each step's `[name in the manual, result]`. */
export async function takeTour(t, release, name, { before } = {}) {
  const results = [];
  const note = (step, result) => {
    results.push([step, result]);
    return result;
  };
  const board = await openBoard(t, release);
  await before?.(board.world);
  await TOURS[name]({ t, note, ...board });
  return results;
}
