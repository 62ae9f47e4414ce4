// Holds the command line's requests to the OpenAPI document. The engine ignores a parameter or a field that it
// doesn't know, so a misspelt one would otherwise go unnoticed.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import Ajv from "ajv/dist/2020.js";

/** Puts a recording proxy between the commands and the running engine. Gives the calls, which it goes on adding to. */
async function recordCalls(world, engineUrl) {
  const calls = [];
  const proxy = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const [url, body] = [new URL(incoming.url, engineUrl), await buffer(incoming)];
    if (url.pathname.startsWith("/api/")) calls.push({ method, url, body });
    const forwarded = request(url, { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      answer.on("error", () => outgoing.destroy());
    });
    outgoing.on("close", () => forwarded.destroy());
    forwarded.on("error", () => outgoing.destroy()).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");

  const address = join(world.musterHome, "engine.json");
  const url = `http://127.0.0.1:${proxy.address().port}`;
  writeFileSync(address, JSON.stringify({ ...JSON.parse(readFileSync(address, "utf8")), url }));
  return calls;
}

function flawsOf({ method, url, body }, { paths, components }, ajv) {
  const matches = (path) => new RegExp(`^${path.replaceAll(/\{.*?\}/g, "[^/]+")}$`).test(url.pathname);
  const path = url.pathname in paths ? url.pathname : Object.keys(paths).find(matches);
  const operation = paths[path]?.[method.toLowerCase()];
  if (!operation) return [`${method} ${url.pathname} is not a route`];

  const known = (operation.parameters ?? []).filter((it) => it.in === "query").map((it) => it.name);
  const flaws = [...url.searchParams.keys()]
    .filter((name) => !known.includes(name))
    .map((name) => `takes no ?${name}`);
  const schema = operation.requestBody?.content["application/json"]?.schema;
  if (schema) {
    const isValid = ajv.validate({ ...schema, unevaluatedProperties: false, components }, JSON.parse(body));
    if (!isValid) flaws.push(`doesn't take ${body}`);
  }
  return flaws.map((flaw) => `${method} ${path} ${flaw}`);
}

/** Gives a function that says how many calls the commands have made since, and what is wrong with them. */
export async function watchCalls(world) {
  const connection = await world.connection();
  const document = await world.api("GET", "/api/openapi.json", undefined, connection);
  const calls = await recordCalls(world, connection.url);
  const ajv = new Ajv({ strict: false, validateFormats: false });
  return () => ({
    count: calls.length,
    flaws: [...new Set(calls.flatMap((call) => flawsOf(call, document, ajv)))],
  });
}
