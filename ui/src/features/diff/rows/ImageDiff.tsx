import { useQuery } from "@tanstack/react-query";
import { type CSSProperties, useEffect, useState } from "react";
import type { DiffFile, ObjectId } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { classes } from "../../../lib/classes";
import type { Change } from "../model/blocks";
import { imageType } from "../model/images";
import { blobBytes } from "../state/blobs";
import { useReview } from "../state/useReview";
import styles from "./ImageDiff.module.css";

const KILOBYTES = new Intl.NumberFormat("en", { style: "unit", unit: "kilobyte", maximumFractionDigits: 1 });

/** A picture before and after: side by side, or one over the other with a slider between them. */
export function ImageDiff({ file, change }: { file: DiffFile; change: Change }) {
  const [swipe, setSwipe] = useState<number | null>(null);
  const accepted = change.againstAccepted ? change.hunk.sinceAccepted?.blob : null;
  const before = accepted ?? file.oldBlob;
  const { path, newBlob: after } = file;
  return (
    <div className={styles.images}>
      <div
        className={classes(styles.pair, swipe !== null && styles.swiping)}
        style={{ "--swipe": `${swipe}%` } as CSSProperties}
      >
        {before && (
          <Picture
            key={`old ${before}`}
            path={path}
            id={before}
            title={accepted ? "Accepted" : "Before"}
            tone="bad"
          />
        )}
        {after && <Picture key={`new ${after}`} path={path} id={after} title="After" tone="good" />}
      </div>
      {before && after && (
        <div className={styles.modes}>
          {swipe !== null && (
            <input
              type="range"
              aria-label="Swipe position"
              value={swipe}
              onChange={(event) => setSwipe(event.target.valueAsNumber)}
            />
          )}
          <Button size="small" onClick={() => setSwipe(swipe === null ? 50 : null)}>
            {swipe === null ? "Swipe" : "Side by side"}
          </Button>
        </div>
      )}
    </div>
  );
}

function Picture({
  path,
  id,
  title,
  tone,
}: {
  path: string;
  id: ObjectId;
  title: string;
  tone: "good" | "bad";
}) {
  const { task } = useReview();
  const { data: blob, error } = useQuery(blobBytes(task, id));
  const [url, setUrl] = useState<string>();
  const [size, setSize] = useState<string | null>();

  useEffect(() => {
    if (!blob) return;
    const address = URL.createObjectURL(new Blob([blob], { type: imageType(path) }));
    setUrl(address);
    return () => URL.revokeObjectURL(address);
  }, [blob, path]);

  return (
    <figure className={styles.picture} data-tone={tone}>
      <div className={styles.stage}>
        {(error || size === null) && <p>{error ? error.message : "This can't be shown as a picture."}</p>}
        {url && size !== null && (
          <img
            src={url}
            alt={`${title}: ${path}`}
            onError={() => setSize(null)}
            onLoad={({ currentTarget }) => {
              setSize(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`);
              // Revoked at once, because an SVG opened in its own tab could run scripts with this page's
              // origin.
              URL.revokeObjectURL(url);
            }}
          />
        )}
      </div>
      <figcaption>
        <b>{title}</b> {[size, blob && KILOBYTES.format(blob.size / 1000)].filter(Boolean).join(" · ")}
      </figcaption>
    </figure>
  );
}
