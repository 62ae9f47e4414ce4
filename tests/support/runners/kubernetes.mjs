// A namespace that admits only restricted pods, and an account with nothing but the rights that Muster ships.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../prerequisites.mjs";
import { projectRoot } from "../world.mjs";
import { startCluster, TOOLS } from "./cluster.mjs";
import { needsPodman } from "./container.mjs";
import { startLink } from "./link.mjs";
import { NODE, startNode } from "./node.mjs";
import { IMAGE, IMAGE_WITHOUT_GIT, MISSING_IMAGE, startPodman } from "./podman.mjs";

export const NAMESPACE = "agents";
const HERE = `/api/v1/namespaces/${NAMESPACE}`;

export function needsCluster() {
  const podman = needsPodman();
  if (podman.skip) return podman;
  const remedy = "Install micromamba, and run `scripts/test runners`.";
  return needs(existsSync(join(TOOLS, "kube-apiserver")), "Kubernetes' servers", remedy);
}

export async function startKubernetesBed(world) {
  const podman = await startPodman(world);
  const cluster = await startCluster(world);
  const { api, eventually, kubectl } = cluster;
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await api("POST", "/api/v1/namespaces", { metadata: { name: NAMESPACE, labels } });
  await kubectl(
    "apply",
    "--validate=false",
    "--namespace",
    NAMESPACE,
    "--filename",
    join(projectRoot, "packaging/kubernetes.yaml"),
  );
  const node = await startNode(world, cluster, podman);
  // No pod is admitted before the controller has made this.
  await eventually("the default account", () => api("GET", `${HERE}/serviceaccounts/default`));

  const { port, ...faults } = await startLink(world, cluster.port);
  const { status } = await api("POST", `${HERE}/serviceaccounts/muster/token`, {
    spec: { expirationSeconds: 86_400 },
  });
  world.env.KUBECONFIG = cluster.kubeconfig("muster", status.token, port);

  const pods = async () => (await api("GET", `${HERE}/pods`)).items;
  const containers = async () => (await podman.run("ps", "--format={{.Names}}")).split("\n").filter(Boolean);
  const using = (image) => ["--kubernetes", NAMESPACE, "--image", image];
  return {
    addArguments: using(IMAGE),
    withoutGit: using(IMAGE_WITHOUT_GIT),
    withMissingImage: using(MISSING_IMAGE),
    shared: podman.shared,
    ...faults,
    /** As an administrator, in the namespace. */
    kubectl: (...args) => kubectl("--namespace", NAMESPACE, ...args),
    pods,
    /** The containers that still run. */
    running: containers,
    /** Pods count whether or not they have ended. */
    async leftovers() {
      const names = (await pods()).map(({ metadata }) => metadata.name);
      return names.length > 0 ? names : containers();
    },
    evict: (message = "The node was low on resource: memory.") => node.evict(message),
    /** While the only node is cordoned, the scheduler can place no pod. */
    cordon: (unschedulable) => api("PATCH", `/api/v1/nodes/${NODE}`, { spec: { unschedulable } }),
    /** Allows this many pods, once the controller has taken it in. */
    async setQuota(count) {
      const spec = { hard: { pods: String(count) } };
      await api("PATCH", `${HERE}/resourcequotas/pods`, { spec }).catch(() =>
        api("POST", `${HERE}/resourcequotas`, { metadata: { name: "pods" }, spec }),
      );
      await eventually("the quota", async () => {
        const { status } = await api("GET", `${HERE}/resourcequotas/pods`);
        return status.hard.pods === spec.hard.pods;
      });
    },
  };
}
