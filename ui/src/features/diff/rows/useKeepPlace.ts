// Records what is on screen in the reader's place, and brings it back when rows come and go or the list is opened.

import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { useStore } from "zustand";
import { type Sight, updateView, viewIn } from "../../../state/place";
import type { Layout } from "../model/layout";
import { findSight, hasLostCursor, sightOf } from "../model/sight";
import { useReview } from "../state/useReview";
import type { Target } from "../state/useViewport";
import type { Scroller } from "./scroller";

export function useKeepPlace(scroller: Scroller) {
  const { place, viewKey, layout, diff, cursor, viewport } = useReview();
  const shown = useRef<{ layout: Layout; revision: number }>(undefined);
  /** A target in a file that is still being read. It is scrolled to again once its real rows are there. */
  const awaited = useRef<Target>(undefined);
  const wasClicked = useWasClicked(scroller);
  // A link takes the sight away, and a request may replace it. Either needs a render.
  useStore(place, (state) => viewIn(state, viewKey).sight === undefined);
  const { target } = useStore(viewport.request);

  function restore(sight: Sight, holding: "cursor" | "top") {
    const found = findSight(layout, sight, holding);
    if (found) scroller.put(layout, found.index, found.offset);
    const { block } = cursor.position();
    const isLost = holding === "cursor" && hasLostCursor(layout, sight);
    if (isLost && block && !scroller.shows(layout, block)) scroller.reveal(layout, cursor.target());
  }

  function isUnloaded(target: Target) {
    const extent = "sight" in target ? layout.extents.get(target.sight.path ?? "") : target.find(layout);
    return layout.rows[extent?.first ?? -1]?.file?.unloaded !== undefined;
  }

  function goTo(target: Target) {
    awaited.current = isUnloaded(target) ? target : undefined;
    if ("sight" in target) restore(target.sight, "cursor");
    else scroller.reveal(layout, target);
  }

  const record = useEffectEvent(() => {
    const visible = scroller.visibleRows();
    if (visible.length > 0)
      updateView(place, viewKey, { sight: sightOf(layout, visible, cursor.position().block) });
  });

  useLayoutEffect(() => {
    if (!scroller.element()) return;
    const was = shown.current;
    shown.current = { layout, revision: diff.revision };
    const { sight } = viewIn(place.getState(), viewKey);
    if (!sight) goTo(cursor.target());
    else if (was?.layout !== layout) {
      // After a click, the rows above it stay. Otherwise the reader's eyes are on the cursor.
      restore(sight, wasClicked.current && was?.revision === diff.revision ? "top" : "cursor");
    }

    if (target) {
      viewport.request.setState({ target: undefined });
      goTo(target);
    } else if (awaited.current && !isUnloaded(awaited.current)) goTo(awaited.current);
    record();
  });

  useEffect(() => {
    const element = scroller.element();
    const removal = new AbortController();
    const options = { passive: true, signal: removal.signal };
    const takeOver = () => {
      awaited.current = undefined;
    };
    element?.addEventListener("scroll", () => record(), options);
    element?.addEventListener("wheel", takeOver, options);
    return () => removal.abort();
  }, [scroller]);
}

/** Whether the reader's last input was a click in the list. */
function useWasClicked(scroller: Scroller) {
  const wasClicked = useRef(false);
  useEffect(() => {
    const note = ({ type, target }: Event) => {
      wasClicked.current =
        type === "pointerdown" && target instanceof Node && Boolean(scroller.element()?.contains(target));
    };
    const removal = new AbortController();
    for (const type of ["pointerdown", "keydown"])
      addEventListener(type, note, { capture: true, signal: removal.signal });
    return () => removal.abort();
  }, [scroller]);
  return wasClicked;
}
