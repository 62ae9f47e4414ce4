// Who gets in, on every route of the OpenAPI document.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { completedTask, sharedWorld } from "../support/tasks.mjs";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

const { world, newProject } = sharedWorld();

/** Unlike `fetch`, it sends the Host and Origin that it is given. They all go to this test's engine. */
async function send(url, method, headers) {
  const [response] = await once(request(url, { method, headers }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** The address of every route, with 1 for each of its parameters. */
async function findRoutes(connection) {
  const { paths } = await world.api("GET", "/api/openapi.json", undefined, connection);
  const routes = ["/mcp", ...Object.keys(paths)];
  assert.ok(routes.length > 60, "the document has the routes");
  return routes.map((path) => connection.url + path.replaceAll(/\{.*?\}/g, "1"));
}

test("no route answers without the token, or to another site's Origin or Host", async (t) => {
  const repo = await newProject();
  await completedTask(repo, { "b.txt": "b\n" });
  const connection = await world.connection();
  const agent = await world.api("POST", "/api/projects/1/mcp-tokens", {});
  const routes = await findRoutes(connection);
  t.diagnostic(`${routes.length} routes`);
  const state = async () => [await world.muster("status"), await repo.muster("task", "timeline", 1)];
  const before = await state();

  for (const route of routes) {
    const { token } = route.endsWith("/mcp") ? agent : connection;
    const authorization = `Bearer ${token}`;
    for (const [query, headers, status, code] of [
      ["", {}, 401, "unauthorized"],
      ["", { authorization: `${authorization}0` }, 401, "unauthorized"],
      [`?token=${token}`, { cookie: `token=${token}` }, 401, "unauthorized"],
      ["", { authorization, origin: "https://other.example" }, 403, "forbidden"],
      ["", { authorization, host: "other.example" }, 403, "forbidden"],
      ["", { authorization, host: "other.example", origin: "http://other.example" }, 403, "forbidden"],
    ]) {
      const refuses = async (method) => {
        const where = `${method} ${route} with ${Object.keys(headers)}`;
        const response = await send(route + query, method, headers);
        assert.equal(response.status, status, where);
        if (method !== "HEAD") assert.equal(JSON.parse(response.body).error.code, code, where);
      };
      await Promise.all(METHODS.map(refuses));
    }
    const preflight = { origin: "https://other.example", "access-control-request-method": "POST" };
    const { status, headers } = await send(route, "OPTIONS", preflight);
    assert.deepEqual([status, headers["access-control-allow-origin"]], [403, undefined], route);
  }
  assert.deepEqual(await state(), before);
});
