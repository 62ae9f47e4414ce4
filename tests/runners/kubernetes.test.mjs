// A runner that is a namespace of a cluster, under the rights of packaging/kubernetes.yaml.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needsCluster, startKubernetesBed } from "../support/runners/kubernetes.mjs";
import { survive, testMissingImage } from "./faults.mjs";
import { testRunner } from "./suite.mjs";

const options = needsCluster();
if (options.skip) test("a Kubernetes runner", options, () => {});
else await testRunner(startKubernetesBed, testPods);

function testPods({ world, bed, stage }) {
  testMissingImage({ bed, stage });

  test("a pod has its resources, secrets, labels and a deadline, and no token", async (t) => {
    await bed.kubectl("create", "secret", "generic", "keys", "--from-literal=MODEL_KEY=from the cluster");
    const s = await stage(t, {
      flags: ["--cpu", "500m", "--memory", "256Mi", "--secret", "keys", "--env", "NAMED"],
    });
    const { env } = await s.begin();
    assert.deepEqual([env.MODEL_KEY, env.NAMED], ["from the cluster", world.env.NAMED]);

    const { metadata, spec } = (await bed.pods()).find((pod) => !s.earlier.includes(pod.metadata.name));
    assert.match(JSON.stringify(metadata.labels), /muster/);
    assert.ok(spec.activeDeadlineSeconds > 0);
    assert.deepEqual(spec.containers[0].resources.requests, { cpu: "500m", memory: "256Mi" });
    assert.doesNotMatch(JSON.stringify(spec.volumes ?? []), /serviceAccountToken/);
    assert.doesNotMatch(JSON.stringify(spec), /named/, "whoever may read pods could read the variable");
  });

  test("an eviction shows its cause, and the turn goes on in a new pod", async (t) => {
    const { problem } = await survive(await stage(t), () =>
      bed.evict("The node was low on resource: memory."),
    );
    assert.match(problem.message, /low on resource: memory/);
  });

  const obstacles = [
    ["a full quota", /quota/, (isOn) => bed.setQuota(isOn ? 0 : 100)],
    ["a pod that can't be placed", /unschedulable/, bed.cordon],
  ];
  for (const [obstacle, cause, set] of obstacles) {
    test(`the turn waits for ${obstacle}, and the card says why`, async (t) => {
      t.after(() => set(false));
      const s = await stage(t);
      await set(true);
      const id = await s.start();
      const { state } = await s.runWhen(id, "the cause to show", ({ activity }) => cause.test(activity));
      assert.notEqual(state, "failed");
      await set(false);
      await s.nextTurn(id);
    });
  }
}
