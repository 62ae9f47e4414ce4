import { useEffect } from "react";
import { createStore, useStore } from "zustand";
import type { ProjectId } from "../../api/types";
import { openPanel } from "../../kit/SidePanel";
import { currentPage, href, navigate } from "../../state/route";
import { boardRoute } from "../../state/router";

/** Set until the board is on screen and has moved the focus. */
const focusRequest = createStore(() => ({ isPending: false }));

/** Focuses the conversation's field. It goes to the board and opens the side panel first, if needed. */
export function askTheLead(project: ProjectId) {
  if (!currentPage().isBoard) navigate(href.board(project));
  openPanel();
  focusRequest.setState({ isPending: true });
}

/** Carries out `askTheLead` and `href.needs`, which both lead into the board's side panel. */
export function usePanelRequests(project: ProjectId) {
  const { show } = boardRoute.useSearch();
  useEffect(() => {
    if (show !== "needs") return;
    openPanel();
    navigate(href.board(project), { replace: true });
  }, [show, project]);

  const { isPending } = useStore(focusRequest);
  useEffect(() => {
    if (!isPending) return;
    [...document.querySelectorAll<HTMLElement>("aside textarea")].at(-1)?.focus();
    focusRequest.setState({ isPending: false });
  }, [isPending]);
}
