import { useEffect, useEffectEvent, useRef } from "react";
import { useAttention, useProjects } from "../../api/queries";
import type { NeedsYou } from "../../api/types";
import { href } from "../../state/route";
import { listNeeds } from "../../widgets/needs";
import { isNotifying, notify } from "./notify";

/** More than this at once become one notification. */
const MOST_AT_ONCE = 3;
const LONGEST_BODY = 200;

/** Notifies about each new thing that needs the person, in any project, while Muster doesn't have the focus. */
export function useNotifications() {
  const waiting = useAttention().data;
  const projects = useProjects().data;
  const known = useRef<Set<string>>(undefined);

  const tell = useEffectEvent((now: NeedsYou) => {
    const needs = listNeeds(now);
    // Nothing counts as new on the first read.
    const fresh = needs.filter(({ key }) => known.current && !known.current.has(key));
    known.current = new Set(needs.map(({ key }) => key));
    if (!fresh[0] || !isNotifying() || document.hasFocus()) return;

    if (fresh.length > MOST_AT_ONCE) {
      const titles = fresh.map(({ title }) => title).join(", ");
      return notify(`${fresh.length} things need you`, shortened(titles), href.needs(fresh[0].project));
    }
    for (const need of fresh) {
      const project = projects?.find(({ id }) => id === need.project)?.name ?? "Muster";
      notify(`${project}: ${need.title}`, shortened(need.about), need.href);
    }
  });

  useEffect(() => {
    if (waiting) tell(waiting);
  }, [waiting]);
}

function shortened(text: string) {
  const letters = [...text];
  return letters.length > LONGEST_BODY ? `${letters.slice(0, LONGEST_BODY).join("")}…` : text;
}
