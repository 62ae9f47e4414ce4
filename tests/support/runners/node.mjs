// A stand-in for a kubelet, which would take over the machine's cgroups. It runs the pods that the scheduler gives it
// as Podman containers, one for each pod, and never restarts one.

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { createInterface } from "node:readline";
import { WebSocketServer } from "ws";
import { afterEngine } from "./machine.mjs";
import { EXEC_PROTOCOL, serveExec } from "./node-exec.mjs";

export const NODE = "stand-in";
const CAPACITY = { cpu: "64", memory: "256Gi", "ephemeral-storage": "100Gi", pods: "250" };

/** Gives `evict(message)`, which evicts every running pod. */
export async function startNode(world, cluster, podman) {
  const pods = new Map();
  const running = () => [...pods.values()].filter(({ phase }) => phase === "Running");
  const failures = [];

  const server = createServer({ ...cluster.tls, requestCert: true, rejectUnauthorized: false });
  const sockets = new WebSocketServer({
    noServer: true,
    handleProtocols: (offered) => offered.has(EXEC_PROTOCOL) && EXEC_PROTOCOL,
  });
  const apiServer = new X509Certificate(cluster.tls.cert).fingerprint256;
  server.on("upgrade", (request, socket, head) => {
    const refuse = (status, why) =>
      socket
        .on("error", () => {})
        .end(`HTTP/1.1 ${status}\r\ncontent-length: ${Buffer.byteLength(why)}\r\n\r\n${why}`);
    if (socket.getPeerCertificate().fingerprint256 !== apiServer)
      return refuse("401 Unauthorized", "Unauthorized");
    const { pathname, searchParams } = new URL(request.url, "https://node");
    const pod = running().find(({ execPath }) => execPath === pathname);
    if (!pod)
      return refuse("500 Internal Server Error", `container not found ("${pathname.split("/").at(-1)}")`);
    sockets.handleUpgrade(request, socket, head, (client) =>
      serveExec(client, searchParams, podman, pod.container),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  await register(cluster, server.address().port);

  const watch = await cluster.open(
    "GET",
    `/api/v1/pods?watch=true&resourceVersion=0&fieldSelector=spec.nodeName=${NODE}`,
  );
  const events = createInterface({ input: watch }).on("error", () => {});
  events.on("line", (line) => {
    const { type, object } = JSON.parse(line);
    if (type === "ERROR" || !type) throw new Error(`The node's watch has failed: ${line}`);
    const { uid, deletionTimestamp, deletionGracePeriodSeconds } = object.metadata;
    if (type === "ADDED") pods.set(uid, new Pod(object, cluster, podman, failures));
    if (type === "DELETED") pods.get(uid).remove(0);
    else if (deletionTimestamp) pods.get(uid).remove(deletionGracePeriodSeconds);
  });

  afterEngine(world, async () => {
    events.close();
    watch.destroy();
    for (const client of sockets.clients) client.terminate();
    server.close().closeAllConnections();
    await Promise.all([...pods.values()].map((pod) => pod.remove(0)));
    if (failures.length > 0) throw failures[0];
  });
  return { evict: (message) => Promise.all(running().map((pod) => pod.fail("Evicted", message))) };
}

async function register({ api }, port) {
  const status = {
    capacity: CAPACITY,
    allocatable: CAPACITY,
    conditions: [{ type: "Ready", status: "True" }],
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  };
  await api("POST", "/api/v1/nodes", {
    metadata: { name: NODE, labels: { "kubernetes.io/os": "linux" } },
    status,
  });
  // A new node is tainted as not ready, and the controller that would lift that isn't running.
  await api("PATCH", `/api/v1/nodes/${NODE}`, { spec: { taints: null } });
}

class Pod {
  phase = "Pending";
  #steps = Promise.resolve();
  #removal;
  #deadline;

  constructor({ metadata, spec }, { api }, podman, failures) {
    Object.assign(this, { metadata, spec, api, podman, failures });
    this.main = spec.containers[0];
    this.container = `pod-${metadata.uid}`;
    this.namespace = `/api/v1/namespaces/${metadata.namespace}`;
    this.execPath = `/exec/${metadata.namespace}/${metadata.name}/${this.main.name}`;
    this.#next(() => this.#start());
  }

  /** Kills it for a reason of the node's own. */
  fail(reason, message) {
    return this.#next(async () => {
      if (this.phase !== "Running") return;
      await this.podman.run("stop", "--time=0", this.container);
      await this.#report("Failed", { terminated: { exitCode: 137, reason: "Error" } }, { reason, message });
    });
  }

  /** Ends the container, and then lets the API server forget the pod. */
  remove(graceSeconds) {
    this.#removal ??= this.#next(async () => {
      clearTimeout(this.#deadline);
      await this.podman.run("rm", "--force", "--ignore", `--time=${graceSeconds}`, this.container);
      this.phase = "Removed";
      await this.#ask("DELETE", "", { gracePeriodSeconds: 0, preconditions: { uid: this.metadata.uid } });
    });
    return this.#removal;
  }

  #next(step) {
    this.#steps = this.#steps.then(step).catch((failure) => this.failures.push(failure));
    return this.#steps;
  }

  async #start() {
    const wait = (reason, message) => this.#report("Pending", { waiting: { reason, message } });
    await wait("ContainerCreating");
    const { image } = this.main;
    const isPresent = await this.podman.run("image", "exists", image).then(
      () => true,
      () => false,
    );
    if (!isPresent) return wait("ErrImagePull", `failed to pull and unpack image "${image}": not found`);

    let options;
    try {
      options = runOptions(this.spec, await this.#environment());
    } catch (error) {
      return wait("CreateContainerConfigError", error.message);
    }
    try {
      await this.podman.run("run", "--detach", "--pull=never", `--name=${this.container}`, ...options, image);
    } catch ({ stderr }) {
      return this.#report("Failed", { terminated: { exitCode: 128, reason: "StartError", message: stderr } });
    }
    await this.#report("Running", { running: { startedAt: new Date() } });

    const seconds = this.spec.activeDeadlineSeconds;
    const expire = () =>
      this.fail("DeadlineExceeded", "Pod was active on the node longer than the specified deadline");
    if (seconds) this.#deadline = setTimeout(expire, Math.min(seconds * 1000, 2 ** 31 - 1));
    this.podman.run("wait", this.container).then(
      (code) => this.#next(() => this.#exited(Number(code))),
      // It was removed meanwhile.
      () => {},
    );
  }

  async #exited(exitCode) {
    if (this.phase !== "Running") return;
    const [phase, reason] = exitCode === 0 ? ["Succeeded", "Completed"] : ["Failed", "Error"];
    await this.#report(phase, { terminated: { exitCode, reason } });
  }

  async #environment() {
    const env = {};
    for (const { secretRef } of this.main.envFrom ?? []) {
      const { data = {} } = await this.api("GET", `${this.namespace}/secrets/${secretRef.name}`).catch(() => {
        if (secretRef.optional) return {};
        throw new Error(`secret "${secretRef.name}" not found`);
      });
      for (const [name, value] of Object.entries(data)) env[name] = Buffer.from(value, "base64").toString();
    }
    for (const { name, value = "", valueFrom } of this.main.env ?? []) {
      if (valueFrom) throw new Error("the stand-in node has no valueFrom");
      env[name] = expand(value, env);
    }
    return env;
  }

  #report(phase, state, more) {
    this.phase = phase;
    const { name, image } = this.main;
    const ready = phase === "Running";
    const conditions = [
      { type: "PodScheduled", status: "True" },
      ...["ContainersReady", "Ready"].map((type) => ({ type, status: ready ? "True" : "False" })),
    ];
    const containerStatuses = [{ name, image, imageID: "", ready, started: ready, restartCount: 0, state }];
    const metadata = { uid: this.metadata.uid };
    return this.#ask("PATCH", "/status", {
      metadata,
      status: { phase, conditions, containerStatuses, ...more },
    });
  }

  /** By now the pod may be gone, or another may have its name. */
  #ask(method, part, body) {
    return this.api(method, `${this.namespace}/pods/${this.metadata.name}${part}`, body).catch((error) => {
      if (![404, 409].includes(error.status) && !error.message.includes("metadata.uid")) throw error;
    });
  }
}

/** A kubelet replaces `$(NAME)` if it knows the name, and `$$` with `$`, in a command as in a variable. */
function expand(text, env) {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name) =>
    name === undefined ? "$" : (env[name] ?? whole),
  );
}

/** What `podman run` needs for the pod's container. */
function runOptions(spec, env) {
  const [main] = spec.containers;
  const security = { ...spec.securityContext, ...main.securityContext };
  if (security.runAsNonRoot && !security.runAsUser)
    throw new Error("container has runAsNonRoot and image will run as root");
  const command = [...(main.command ?? []), ...(main.args ?? [])].map((word) => expand(word, env));
  const isEmptyDir = ({ name }) => spec.volumes.find((volume) => volume.name === name).emptyDir;
  return [
    `--entrypoint=${JSON.stringify(command)}`,
    `--user=${security.runAsUser ?? 0}:${security.runAsGroup ?? 0}`,
    // A cluster's runtime doesn't add the user to /etc/passwd.
    "--passwd=false",
    ...Object.entries(env).map(([name, value]) => `--env=${name}=${value}`),
    ...(main.volumeMounts ?? [])
      .filter(isEmptyDir)
      .map(({ mountPath }) => `--tmpfs=${mountPath}:exec,mode=777`),
    ...(security.capabilities?.drop ?? []).map((name) => `--cap-drop=${name}`),
    security.allowPrivilegeEscalation === false && "--security-opt=no-new-privileges",
    ...(security.readOnlyRootFilesystem ? ["--read-only", "--read-only-tmpfs=false"] : []),
    main.workingDir && `--workdir=${main.workingDir}`,
    main.stdin && "--interactive",
    // There the pause container is the first process, and reaps orphans.
    spec.shareProcessNamespace && "--init",
  ].filter(Boolean);
}
