// The real Podman, with storage of its own and two images. Its containers have no network and no cgroups.

import { mkdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { script } from "../gates.mjs";
import { until } from "../until.mjs";
import { rootTarball } from "./image.mjs";
import { afterEngine, locate, output, scratchFolder, startServer } from "./machine.mjs";

export const IMAGE = "localhost/muster-test:1";
export const IMAGE_WITHOUT_GIT = "localhost/muster-gitless:1";
export const MISSING_IMAGE = "localhost/muster-missing:1";

/** Gives the `program` that stands for `podman`, a way to `run` it, and the folder `shared` with every container. */
export async function startPodman(world) {
  const folder = scratchFolder(world, "podman");
  const at = (name) => join(folder.path, name);
  mkdirSync(at("shared"));
  folder.write(settings(at));

  // Podman writes to these places whatever its settings say, so it runs where they are its own. It can't write to a
  // cgroup there either, and sees one version of them, since crun doesn't support a mix.
  const boot = `for place in /run /var/lib /dev/shm; do mount -t tmpfs scratch $place; done
    if mountpoint -q /sys/fs/cgroup/unified; then umount /sys/fs/cgroup/unified; fi
    for place in $(findmnt --list --noheadings --output TARGET --types cgroup,cgroup2); do
      mount -o remount,bind,ro $place
    done
    echo ready
    exec sleep infinity`;
  const holder = startServer(world, at("holder.log"), "unshare", ["--mount", "sh", "-ec", boot]);
  await until("Podman's namespace", () => holder.assertAlive() ?? holder.log().includes("ready"));

  script(
    folder,
    "podman",
    `export CONTAINERS_CONF='${at("containers.conf")}' CONTAINERS_STORAGE_CONF='${at("storage.conf")}'
export CONTAINERS_REGISTRIES_CONF='${at("registries.conf")}' PATH="$PATH:/usr/sbin:/sbin"
exec nsenter --target=${holder.pid} --mount --wd=. ${locate("podman")} "$@"`,
  );
  const program = at("podman");
  const run = (...args) => output(program, args, { env: world.env });
  afterEngine(world, () => run("rm", "--all", "--force", "--time=0"));
  for (const image of [IMAGE, IMAGE_WITHOUT_GIT]) {
    const tarball = await rootTarball({ hasGit: image === IMAGE });
    await run("import", "--quiet", "--change", "ENV PATH=/usr/bin", tarball, image);
  }
  return { program, run, shared: folder.at("shared"), mounts: readlinkSync(`/proc/${holder.pid}/ns/mnt`) };
}

function settings(at) {
  const blocked = ["localhost", "docker.io", "*.io", "*.com", "*.org"];
  return {
    "containers.conf": `[containers]
cgroups = "disabled"
netns = "none"
default_sysctls = []
# Podman's own limits are higher than a confined root may set.
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
log_driver = "k8s-file"
volumes = ["${at("shared")}:${at("shared")}:ro"]

[network]
network_config_dir = "${at("networks")}"

[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
runtime = "crun"
tmp_dir = "${at("tmp")}"
image_copy_tmp_dir = "${at(".")}"
`,
    "storage.conf": `[storage]\ndriver = "overlay"\ngraphroot = "${at("storage")}"\nrunroot = "${at("run")}"\n`,
    "registries.conf": blocked
      .map(
        (prefix) =>
          `[[registry]]\nprefix = "${prefix}"\n${prefix.startsWith("*") ? "" : `location = "${prefix}"\n`}blocked = true\n`,
      )
      .join(""),
  };
}
