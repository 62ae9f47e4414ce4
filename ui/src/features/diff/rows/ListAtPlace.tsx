import { useLayoutEffect, useState } from "react";
import { viewIn } from "../../../state/place";
import { useCursorValue } from "../state/useCursor";
import { useReview } from "../state/useReview";
import { DiffList } from "./DiffList";

/** The list, once all that the reader's place may be in has loaded: its files, and the context opened in them. */
export function ListAtPlace() {
  const { place, viewKey, diff, files, layout, cursor, views, loadNear } = useReview();
  const [isReady, setReady] = useState(false);
  const block = useCursorValue(cursor, (position) => (isReady ? undefined : position.block));
  useLayoutEffect(() => {
    if (!isReady) loadNear([]);
  });

  if (isReady) return <DiffList />;
  const { sight } = viewIn(place.getState(), viewKey);
  const hasCursorFile = block ? !block.unloaded : diff.isWhole || layout.blocks.length === 0;
  const hasTopFile = !files.some(({ path, unloaded }) => unloaded && path === sight?.path);
  if (hasCursorFile && hasTopFile && !views.isLoadingContext) setReady(true);
  return null;
}
