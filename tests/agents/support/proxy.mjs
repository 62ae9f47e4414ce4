// A company's proxy: the only way to the model and the registries, and no way to anything on this machine.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";

/** It resolves nowhere, so a request that gets there has come through the proxy. */
export const MODEL_URL = "http://model.test";

/** `registries` are the hosts that it tunnels to. It notes each host as `reached` or `refused`. */
export async function startProxy(t, model, registries) {
  const proxy = { reached: new Set(), refused: new Set() };
  const server = createServer((incoming, response) => {
    const { origin, host, pathname, search } = new URL(incoming.url);
    if (origin !== MODEL_URL) {
      proxy.refused.add(host);
      return response.writeHead(403).end();
    }
    const { method, headers } = incoming;
    const outgoing = request(model.url + pathname + search, { method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers);
      pipeline(answer, response, () => {});
    });
    pipeline(incoming, outgoing, () => {});
  });

  server.on("connect", (incoming, client) => {
    const { hostname, port } = new URL(`tunnel://${incoming.url}`);
    const isModel = hostname === new URL(MODEL_URL).hostname;
    if (!isModel && !registries.includes(hostname)) {
      proxy.refused.add(hostname);
      return client.destroy();
    }
    proxy.reached.add(hostname);
    const far = isModel ? connect(new URL(model.url).port, "127.0.0.1") : connect(port, hostname);
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    pipeline(client, far, client, () => {});
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { ...proxy, url: `http://127.0.0.1:${server.address().port}` };
}
