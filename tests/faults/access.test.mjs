// Who gets in, on every route that the server's source has.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { completedTask, sharedWorld } from "../cli/support.mjs";
import { projectRoot } from "../support/world.mjs";

const SOURCE = join(projectRoot, "src-tauri/crates/server/src");
const PREFIXES = ["", "/api", "/api/projects/1", "/api/projects/1/tasks/1"];
const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

const { world, newProject } = sharedWorld();

/** Each path that the source routes, with 1 for each of its parameters. */
function routedPaths() {
  const files = readdirSync(SOURCE, { recursive: true }).filter((name) => name.endsWith(".rs"));
  const source = files.map((name) => readFileSync(join(SOURCE, name), "utf8")).join("");
  const paths = [...source.matchAll(/\.route(?:_service)?\(\s*(?:"([^"]+)")?/g)].map(([, path]) => path);
  assert.ok(paths.length > 60 && paths.every(Boolean), "every route's path can be read from the source");
  return new Set(paths.map((path) => path.replaceAll(/\{.*?\}/g, "1").replace(/\/$/, "")));
}

/** Unlike `fetch`, it sends the Host and Origin that it is given. They all go to this test's engine. */
async function send(url, method, headers) {
  const [response] = await once(request(url, { method, headers }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** The address of every route. The engine tells where each is nested: no route has TRACE, but each lists its methods. */
async function findRoutes({ url, token }) {
  const routes = [`${url}/mcp`];
  for (const path of [...routedPaths()].filter((path) => path !== "/mcp")) {
    const before = routes.length;
    for (const address of PREFIXES.map((prefix) => url + prefix + path)) {
      const { headers } = await send(address, "TRACE", { authorization: `Bearer ${token}` });
      if (headers.allow) routes.push(address);
    }
    assert.ok(routes.length > before, `${path} is under none of the known prefixes`);
  }
  return [...new Set(routes)];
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
