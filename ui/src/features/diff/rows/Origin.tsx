import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api } from "../../../api/client";
import type { HunkId } from "../../../api/types";
import { href } from "../../../state/route";
import { useReview } from "../state/useReview";
import styles from "./Headers.module.css";

/** The engine is asked only once the cursor has stayed on a hunk for this long. */
const REST_MS = 250;

/** A link to the agent's turn that wrote a hunk, if one did. */
export function Origin({ hunk }: { hunk: HunkId }) {
  const { task } = useReview();
  const [restedOn, setRestedOn] = useState<HunkId>();
  useEffect(() => {
    const timer = setTimeout(() => setRestedOn(hunk), REST_MS);
    return () => clearTimeout(timer);
  }, [hunk]);
  const origin = useQuery({
    queryKey: ["origin", task.uuid, hunk],
    queryFn: () => api.hunkOrigin(task, hunk),
    enabled: restedOn === hunk,
  }).data;

  if (!origin || origin.turn === null) return null;
  return (
    <a
      className={styles.origin}
      href={href.turn(task, origin.turn)}
      title={`Written by ${origin.author} in revision ${origin.revision}. Show that turn in the log`}
    >
      Turn {origin.ownTurn}
    </a>
  );
}
