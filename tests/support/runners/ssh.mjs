// A real sshd on a host of its own: its own network, processes and users, and no sight of the world's files.

import { chownSync, mkdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { until } from "../until.mjs";
import { basicPrograms } from "./image.mjs";
import {
  FAR_MARK,
  freePort,
  locate,
  needsRootWith,
  output,
  processes,
  scratchFolder,
  signal,
  startServer,
  wrap,
} from "./machine.mjs";

const USER_ID = 64_123;
// Link-local, so that nothing meant for the host can take another route once its link has gone.
const [NEAR, FAR] = ["fe80::1", "fe80::2"];

export const needsSshd = () =>
  needsRootWith(["sshd", "ssh", "ip"], "Install openssh-server and iproute2, and run it as root.");

/**
 * With `loopback` the host shares this machine's network, and its link can't be cut. Its user has no rights here, so
 * `lent` names files and folders that it gets as `${bed.lent}/NAME`, wherever they are.
 */
export async function startSshBed(world, { loopback = false, lent = {} } = {}) {
  const folder = scratchFolder(world, "ssh");
  const at = (name) => join(folder.path, name);
  const port = loopback ? await freePort() : 22;
  await furnish(folder, port, loopback);

  const lend = Object.entries({ ...lent, node: process.execPath }).map(([name, path]) => {
    folder.write({ [statSync(path).isDirectory() ? `lent/${name}/.keep` : `lent/${name}`]: "" });
    return `mount --bind -o ro '${path}' lent/${name}`;
  });
  const boot = `cd '${folder.path}'
    ${lend.join("\n")}
    mount --bind passwd /etc/passwd
    mount -t tmpfs -o mode=755 run /run
    mkdir /run/sshd
    touch ${FAR_MARK}
    mount -t tmpfs -o ro hidden '${world.path}'
    exec ${locate("sshd")} -D -e -f '${at("sshd_config")}'`;
  const namespaces = ["--mount", "--pid", "--mount-proc", "--kill-child", ...(loopback ? [] : ["--net"])];
  const server = startServer(world, at("sshd.log"), "unshare", [...namespaces, "sh", "-ec", boot]);
  await until("sshd to listen", () => server.assertAlive() ?? server.log().includes("Server listening"));

  const link = `muster${server.pid}`;
  const ip = (...commands) => output(locate("ip"), ["-batch", "-"], { input: `${commands.join("\n")}\n` });
  const farIp = (...commands) =>
    output("nsenter", [`--target=${server.pid}`, "--net", locate("ip"), "-batch", "-"], {
      input: `${commands.join("\n")}\n`,
    });
  const ssh = wrap(world, "ssh", `exec ${locate("ssh")} -F '${at("ssh_config")}' "$@"`);
  const run = (command) => output(ssh, ["far", command]);
  async function mend() {
    if (!loopback) await farIp("link set far up", `address replace ${FAR}/64 dev far nodad`);
    await until("the host to answer", () => run("echo here").catch(() => server.assertAlive()));
  }
  folder.write({ ssh_config: clientConfig(at, loopback ? "127.0.0.1" : `${FAR}%%${link}`, port) });
  if (!loopback) {
    await ip(
      `link add ${link} type veth peer name far netns ${server.pid}`,
      `link set ${link} addrgenmode none`,
      `address add ${NEAR}/64 dev ${link} nodad`,
      `link set ${link} up`,
    );
    await farIp("link set lo up", "link set far addrgenmode none");
  }
  await mend();

  const mounts = readlinkSync(`/proc/${server.pid}/ns/mnt`);
  /** All but `unshare` and the listener. */
  const guests = () =>
    processes().filter((each) => each.mounts === mounts && ![each.pid, each.parent].includes(server.pid));
  const isSession = ({ command }) => /^sshd(-session)?: /.test(command);
  return {
    addArguments: ["--ssh", "far"],
    withoutGit: ["--ssh", "gitless"],
    /** The same host under a name whose key isn't known. */
    withUnknownKey: ["--ssh", "stranger"],
    shared: folder.at("shared"),
    /** The home of the host's user. */
    home: folder.at("home"),
    lent: at("lent"),
    /** Runs a shell command on the host, and gives what it printed. */
    run,
    leftovers: async () =>
      guests()
        .filter((each) => !isSession(each))
        .map(({ command }) => command),
    drop: async () => signal(guests().filter(isSession), "SIGKILL"),
    cut: () => farIp("link set far down"),
    mend,
  };
}

/** Writes the host's keys, users, programs and settings. */
async function furnish(folder, port, loopback) {
  const at = (name) => join(folder.path, name);
  for (const key of ["host_key", "user_key"])
    await output("ssh-keygen", ["-qt", "ed25519", "-N", "", "-f", at(key)]);
  for (const name of ["home", "shared", "bin"]) mkdirSync(at(name));
  chownSync(at("home"), USER_ID, USER_ID);
  for (const [name, path] of Object.entries({ ...basicPrograms(), node: at("lent/node") }))
    symlinkSync(path, at(`bin/${name}`));
  const user = (name) => `${name}:*:${USER_ID}:${USER_ID}::${at("home")}:/bin/sh\n`;
  folder.write({
    passwd: `root:*:0:0::/:/bin/false\nsshd:*:65533:65534::/run/sshd:/bin/false\n${user("agent")}${user("gitless")}`,
    known_hosts: `far ${folder.read("host_key.pub")}`,
    sshd_config: `ListenAddress ${loopback ? "127.0.0.1" : "[::]"}:${port}
HostKey ${at("host_key")}
AuthorizedKeysFile ${at("user_key.pub")}
AuthenticationMethods publickey
AllowUsers agent gitless
StrictModes no
PidFile none
MaxStartups 1000
SetEnv PATH=${at("bin")}:/usr/local/bin:/usr/bin:/bin
Match User gitless
  SetEnv PATH=${at("bin")}
`,
  });
}

function clientConfig(at, address, port) {
  return `Host gitless
  User gitless
Host stranger
  HostKeyAlias stranger
Host *
  HostName ${address}
  Port ${port}
  User agent
  HostKeyAlias far
  IdentityFile ${at("user_key")}
  IdentitiesOnly yes
  IdentityAgent none
  StrictHostKeyChecking yes
  UserKnownHostsFile ${at("known_hosts")}
  GlobalKnownHostsFile none
  # It takes less processor time than the default.
  KexAlgorithms curve25519-sha256
`;
}
