import { useEffect, useEffectEvent, useRef } from "react";
import { useAttention, useProjects } from "../api/queries";
import type { NeedsYou } from "../api/types";
import { href } from "../app/route";
import { listNeeds } from "./needs";
import { notify, notifying } from "./notify";

/** More than this at once become one notification. */
const MOST_AT_ONCE = 3;
const LONGEST_BODY = 200;

/** Tells of what has newly come to need the person, in any project, while they are looking elsewhere. */
export function useNotices() {
  const waiting = useAttention().data;
  const projects = useProjects().data;
  const known = useRef<Set<string>>(undefined);

  const tell = useEffectEvent((now: NeedsYou) => {
    const needs = listNeeds(now);
    // What was there at start-up is no news.
    const fresh = needs.filter(({ key }) => known.current && !known.current.has(key));
    known.current = new Set(needs.map(({ key }) => key));
    if (!fresh[0] || !notifying.get() || document.hasFocus()) return;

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
