// A runner that is a container. Its dropped connection is a killed container.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needsPodman, startContainerBed } from "../support/runners/container.mjs";
import { FAR_MARK } from "../support/runners/machine.mjs";
import { IMAGE } from "../support/runners/podman.mjs";
import { testMissingImage } from "./faults.mjs";
import { testRunner } from "./suite.mjs";

const options = needsPodman();
if (options.skip) test("a container runner", options, () => {});
else await testRunner(startContainerBed, testContainers);

function testContainers({ world, bed, stage }) {
  testMissingImage({ bed, stage });

  test("the image may come from a devcontainer.json, and the container gets nothing of this machine", async (t) => {
    world.write({
      ".devcontainer/devcontainer.json": `// For agents\n{\n  "image": "${IMAGE}", /* Built here */\n}\n`,
    });
    const s = await stage(t, { place: ["--container", `${world.path}/.devcontainer/devcontainer.json`] });
    await (await s.begin()).sh(`test -e ${FAR_MARK}`);

    const name = (await bed.leftovers()).find((each) => !s.earlier.includes(each));
    const [{ HostConfig, Mounts }] = JSON.parse(await bed.podman("inspect", name));
    assert.equal(HostConfig.Privileged, false);
    assert.deepEqual(
      Mounts.filter(({ Type }) => Type === "bind").map(({ Source }) => Source),
      [bed.shared.path],
    );
  });
}
