// All that the API tells of the recorded board. A later version must tell the same, and may tell more.

import assert from "node:assert/strict";
import { AGENT, TASK } from "./board.mjs";
import { portable } from "./folder.mjs";

const PROJECT = "/api/projects/1";
const WITH_A_DIFF = ["merged", "inProgress", "completed", "review", "needsFix", "approved", "unfinished"];

const ROUTES = [
  "/tasks?fresh=true",
  "/export",
  "/rules",
  "/settings",
  "/runs/1",
  "/members/lead/log",
  ...WITH_A_DIFF.map((name) => `/tasks/${TASK[name]}/diff`),
  `/tasks/${TASK.review}/drafts`,
  `/tasks/${TASK.completed}/jobs`,
  `/tasks/${TASK.unfinished}/log`,
  `/tasks/${TASK.inWorkflow}/findings`,
];

export async function takeReadings(world) {
  const connection = await world.connection();
  const get = (route) => world.api("GET", route, undefined, connection);
  const readings = {};
  for (const route of ROUTES) readings[route] = await get(PROJECT + route);

  // The export has these tasks too. They were read so that their conflicts would be worked out first.
  delete readings["/tasks?fresh=true"];
  delete readings["/export"].exportedAt;
  // That is advice, which may improve.
  delete readings["/settings"].suggested;
  const [job] = readings[`/tasks/${TASK.completed}/jobs`].jobs;
  readings.output = await get(`${PROJECT}/tasks/${TASK.completed}/jobs/${job.id}/output`);
  readings.agent = (await get("/api/agents")).agents.find(({ name }) => name === AGENT);
  return JSON.parse(portable(world, JSON.stringify(readings)));
}

/** Objects may have gained fields, and a task may offer more actions. */
export function assertKept(actual, recorded, place) {
  if (recorded === null || typeof recorded !== "object") {
    assert.equal(
      actual,
      recorded,
      `${place} was ${JSON.stringify(recorded)}, and is ${JSON.stringify(actual)}`,
    );
  } else if (place.endsWith(".actions")) {
    for (const action of recorded) assert.ok(actual.includes(action), `${place} has lost ${action}`);
  } else {
    assert.ok(actual && typeof actual === "object", `${place} is missing`);
    if (Array.isArray(recorded)) assert.equal(actual.length, recorded.length, `${place} has another length`);
    for (const [key, value] of Object.entries(recorded)) assertKept(actual[key], value, `${place}.${key}`);
  }
}
