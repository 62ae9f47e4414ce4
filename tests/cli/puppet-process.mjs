// The process that the engine starts for a puppet. It tells the test where and how it was started,
// and then relays its standard streams.

import { connect } from "node:net";

const test = connect(process.argv[2]);
test.write(`${JSON.stringify({ pid: process.pid, cwd: process.cwd(), env: process.env })}\n`);
process.stdin.pipe(test).pipe(process.stdout);
test.on("close", () => process.exit(3));
