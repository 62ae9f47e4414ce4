// Kubernetes' real control plane on loopback: etcd, the API server with RBAC, the scheduler and two controllers.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { until } from "../until.mjs";
import { projectRoot } from "../world.mjs";
import { freePort, output, scratchFolder, startServer } from "./machine.mjs";

export const TOOLS = join(projectRoot, "target/tools/kubernetes/bin");

export async function startCluster(world) {
  const folder = scratchFolder(world, "cluster");
  const at = (name) => join(folder.path, name);
  const [port, etcdPort, peerPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const adminToken = randomUUID();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  folder.write({
    "tokens.csv": `${adminToken},admin,admin,system:masters\n`,
    "accounts.key": privateKey.export({ type: "sec1", format: "pem" }),
  });
  // The API server makes these. The node serves with them too, and knows the API server by them.
  const [certificate, key] = ["apiserver.crt", "apiserver.key"];
  const servers = [];
  const start = (name, flags) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    servers.push(startServer(world, at(`${name}.log`), join(TOOLS, name), args, { PATH: process.env.PATH }));
  };

  const etcd = `http://127.0.0.1:${etcdPort}`;
  start("etcd", {
    "data-dir": at("etcd"),
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": `http://127.0.0.1:${peerPort}`,
    "unsafe-no-fsync": true,
    "heartbeat-interval": 20,
    "election-timeout": 200,
  });
  start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.0.0.0/24",
    "cert-dir": folder.path,
    "kubelet-client-certificate": at(certificate),
    "kubelet-client-key": at(key),
    "kubelet-preferred-address-types": "InternalIP",
    "authorization-mode": "RBAC",
    "token-auth-file": at("tokens.csv"),
    "service-account-issuer": "https://cluster.invalid",
    "service-account-key-file": at("accounts.key"),
    "service-account-signing-key-file": at("accounts.key"),
    // Otherwise it would speak SPDY to the node.
    "feature-gates": "TranslateStreamCloseWebsocketRequests=false",
  });

  /** Gives the response as a stream. */
  async function open(method, path, body) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${adminToken}`, "content-type": type };
    const options = { host: "127.0.0.1", port, method, path, headers, ca: folder.read(certificate) };
    const payload = body ? JSON.stringify(body) : "";
    headers["content-length"] = Buffer.byteLength(payload);
    const asking = request(options).on("error", () => {});
    return (await once(asking.end(payload), "response"))[0];
  }

  /** Calls the API as an administrator. A refusal throws, with its `status`. */
  async function api(method, path, body) {
    const response = await open(method, path, body);
    const reply = await text(response);
    const status = response.statusCode;
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${reply}`), { status });
    return response.headers["content-type"] === "application/json" ? JSON.parse(reply) : reply;
  }

  /** Like `until`, but it takes a refusal for "not yet", and fails at once if a server has ended. */
  const eventually = (what, check) =>
    until(what, () => {
      for (const server of servers) server.assertAlive();
      return check().catch(() => false);
    });

  /** Writes a kubeconfig, and gives its path. */
  function kubeconfig(name, token, viaPort = port) {
    const cluster = {
      server: `https://127.0.0.1:${viaPort}`,
      "certificate-authority-data": btoa(folder.read(certificate)),
    };
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "test", cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: name } }],
      "current-context": "test",
    };
    folder.write({ [`${name}.kubeconfig`]: JSON.stringify(config) });
    return at(`${name}.kubeconfig`);
  }

  await eventually("the API server", () => api("GET", "/readyz"));
  const admin = kubeconfig("admin", adminToken);
  const alone = { kubeconfig: admin, "leader-elect": false, "secure-port": 0 };
  start("kube-scheduler", alone);
  start("kube-controller-manager", {
    ...alone,
    controllers: "resourcequota-controller,serviceaccount-controller",
  });

  return {
    port,
    open,
    api,
    eventually,
    kubeconfig,
    tls: { cert: folder.read(certificate), key: folder.read(key) },
    kubectl: (...args) =>
      output(join(TOOLS, "kubectl"), args, { env: { HOME: folder.path, KUBECONFIG: admin } }),
  };
}
