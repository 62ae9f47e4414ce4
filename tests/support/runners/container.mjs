// Podman on the engine's PATH.

import { needsRootWith, processes, signal, wrap } from "./machine.mjs";
import { IMAGE, IMAGE_WITHOUT_GIT, MISSING_IMAGE, startPodman } from "./podman.mjs";

export const needsPodman = () =>
  needsRootWith(["podman", "crun"], "Install podman and crun, and run it as root.");

export async function startContainerBed(world) {
  const podman = await startPodman(world);
  wrap(world, "podman", `exec '${podman.program}' "$@"`);
  let frozen = [];
  const mend = async () => signal(frozen.splice(0), "SIGCONT");
  world.onDispose(mend);
  return {
    addArguments: ["--container", IMAGE],
    withoutGit: ["--container", IMAGE_WITHOUT_GIT],
    withMissingImage: ["--container", MISSING_IMAGE],
    shared: podman.shared,
    podman: podman.run,
    leftovers: async () =>
      (await podman.run("ps", "--all", "--format={{.Names}}")).split("\n").filter(Boolean),
    drop: () => podman.run("kill", "--all"),
    /** Freezes the clients, which carry the containers' streams. Later ones are not affected. */
    async cut() {
      const isClient = ({ command }) => /^\S*podman (run|exec|start|attach) /.test(command);
      frozen = processes().filter((each) => each.mounts === podman.mounts && isClient(each));
      signal(frozen, "SIGSTOP");
    },
    mend,
  };
}
