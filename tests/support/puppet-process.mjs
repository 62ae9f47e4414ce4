// The process that the engine starts for a puppet. It joins the engine's pipes to the test's socket, and runs the
// shell commands that the test asks for, with the engine's pipe as their descriptor 3.

import { spawnSync } from "node:child_process";
import { writeSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const socket = connect(process.argv[2]);
socket.write(`${JSON.stringify({ cwd: process.cwd(), env: process.env, pid: process.pid })}\n`);
process.stdin.pipe(socket);
socket.on("close", () => process.exit(3));

for await (const line of createInterface({ input: socket })) {
  if (line.includes('"method":"puppet/shell"')) {
    const { id, params } = JSON.parse(line);
    const options = { stdio: ["ignore", "pipe", "ignore", 1], encoding: "utf8" };
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1; ${params.command}`], options);
    socket.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: { status, output: stdout } })}\n`);
  } else {
    writeSync(1, `${line}\n`);
  }
}
