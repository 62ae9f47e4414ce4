// A kubelet's side of `exec`, over a WebSocket. The first byte of each message names its stream.

import { spawn } from "node:child_process";

export const EXEC_PROTOCOL = "v5.channel.k8s.io";
const [STDIN, STDOUT, STDERR, STATUS, CLOSE] = [0, 1, 2, 3, 255];

/** `query` has a `command` for each word, and "1" in `input`, `output` and `error` for the streams that are wanted. */
export function serveExec(client, query, podman, container) {
  const [input, output, error] = ["input", "output", "error"].map((name) => query.get(name) === "1");
  const args = ["exec", ...(input ? ["--interactive"] : []), container, ...query.getAll("command")];
  const child = spawn(podman.program, args, {
    stdio: [input, output, error].map((on) => (on ? "pipe" : "ignore")),
  });
  const send = (channel, bytes, sent) =>
    client.send(Buffer.concat([Buffer.of(channel), Buffer.from(bytes)]), sent);

  // An empty message on the lowest stream says that the connection stands.
  send((output && STDOUT) || (error && STDERR) || STATUS, "");
  for (const channel of [STDOUT, STDERR]) {
    const stream = child.stdio[channel];
    stream?.on("data", (bytes) => {
      stream.pause();
      send(channel, bytes, () => stream.resume());
    });
  }

  child.stdin
    ?.on("error", () => {})
    .on("drain", () => client.resume())
    .on("close", () => client.resume());
  client.on("message", (message) => {
    if (!child.stdin?.writable) return;
    if (message[0] === CLOSE && message[1] === STDIN) child.stdin.end();
    else if (message[0] === STDIN && !child.stdin.write(message.subarray(1))) client.pause();
  });
  // As in a cluster, a lost client closes the command's input, and doesn't kill it.
  client.on("error", () => {}).on("close", () => child.stdin?.end());
  child.on("close", (code) => send(STATUS, JSON.stringify(statusOf(code ?? 137)), () => client.close(1000)));
}

function statusOf(code) {
  if (code === 0) return { metadata: {}, status: "Success" };
  return {
    metadata: {},
    status: "Failure",
    reason: "NonZeroExitCode",
    message: `command terminated with non-zero exit code: ${code}`,
    details: { causes: [{ reason: "ExitCode", message: String(code) }] },
  };
}
