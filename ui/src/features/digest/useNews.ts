import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { queryClient, storeResult } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { News } from "../../api/types";

const SIGNS_OF_PRESENCE = ["focus", "keydown", "pointermove"];
const REPORT_EVERY_MS = 60_000;

/** Tells the engine that the person is here, which ends an absence. Nothing is sent while they do nothing. */
export function usePresence() {
  useEffect(() => {
    let reportedAt = 0;
    function report() {
      if (Date.now() - reportedAt < REPORT_EVERY_MS) return;
      reportedAt = Date.now();
      // If it fails, the page already says that the engine is away, and the next report makes up for it.
      api.notePresence().then(
        (news) => storeResult(keys.news, news),
        () => {},
      );
    }
    if (!document.hidden) report();
    for (const sign of SIGNS_OF_PRESENCE) addEventListener(sign, report, { capture: true });
    return () => {
      for (const sign of SIGNS_OF_PRESENCE) removeEventListener(sign, report, { capture: true });
    };
  }, []);
}

/** The account of the absence that the person has just returned from, if there is one. */
export function useDigest() {
  // Only a report of presence brings a digest, so it is read again only while there is one.
  const enabled = () => Boolean(queryClient.getQueryData<News>(keys.news)?.digest);
  const digest = useQuery({ queryKey: keys.news, queryFn: api.news, enabled }).data?.digest;
  const dismissing = useMutation({
    mutationFn: api.dismissDigest,
    onSuccess: () => storeResult<News>(keys.news, { digest: null }),
  });
  return { digest, dismissing };
}
