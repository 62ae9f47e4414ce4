import { useEffect } from "react";
import type { ProjectId } from "../api/types";
import { href, navigate, parseRoute } from "../app/route";
import { createStore, useStore } from "../app/store";
import { openPanel } from "../components/SidePanel";

const wanted = createStore(false);

/** Puts the caret in the conversation's box, from any page and with the side panel folded. */
export function askTheLead(project: ProjectId) {
  if (parseRoute(location.hash).page !== "board") navigate(href.board(project));
  openPanel();
  wanted.set(true);
}

/** Follows `askTheLead` and `href.needs`, which both lead into the board's side panel. */
export function useWaysIntoPanel(project: ProjectId) {
  useEffect(() => {
    function showNeeds() {
      if (location.hash !== href.needs(project)) return;
      openPanel();
      location.replace(href.board(project));
    }
    showNeeds();
    addEventListener("hashchange", showNeeds);
    return () => removeEventListener("hashchange", showNeeds);
  }, [project]);

  const isWanted = useStore(wanted);
  useEffect(() => {
    if (!isWanted) return;
    [...document.querySelectorAll<HTMLElement>("aside textarea")].at(-1)?.focus();
    wanted.set(false);
  }, [isWanted]);
}
