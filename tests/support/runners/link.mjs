// A TCP relay that can fall silent, as a network does.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterEngine } from "./machine.mjs";

/** Gives the `port` that leads to `target`. While it is cut, nothing passes, not even the news that one end has closed. */
export async function startLink(world, target) {
  const sockets = new Set();
  let outage;
  let endOutage;

  async function carry(from, to) {
    sockets.add(from.on("error", () => {}).on("close", () => sockets.delete(from)));
    try {
      for await (const bytes of from.iterator({ destroyOnReturn: false })) {
        await outage;
        await new Promise((sent) => to.write(bytes, sent));
      }
      await outage;
      to.end();
    } catch {
      await outage;
      to.destroy();
    }
  }

  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (near) => {
    const far = connect({ ...options, host: "127.0.0.1", port: target });
    carry(near, far);
    carry(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const link = {
    port: server.address().port,
    async drop() {
      for (const socket of sockets) socket.destroy();
    },
    async cut() {
      outage ??= new Promise((done) => {
        endOutage = done;
      });
    },
    async mend() {
      endOutage?.();
      outage = undefined;
    },
  };
  afterEngine(world, () => link.drop().then(() => server.close()));
  world.onDispose(link.mend);
  return link;
}
