import { execFileSync } from "node:child_process";

/** Makes it as if all that the person has done so far were two hours ago. What the agents do next is then news. */
export function goAway(world) {
  const shift = 2 * 60 * 60 * 1000;
  const statements = `
    UPDATE events SET at = at - ${shift};
    UPDATE spending SET active_at = active_at - ${shift};
    UPDATE presence SET seen_at = seen_at - ${shift};`;
  execFileSync("sqlite3", ["-cmd", ".timeout 10000", `${world.musterHome}/muster.db`, statements]);
}
