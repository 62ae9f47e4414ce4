// How merges and pull requests are named wherever they are shown.

import type { MergeMethod, Merging } from "../api/types";
import { OutsideLink } from "../kit/OutsideLink";

export const MERGE_METHODS: Record<MergeMethod, string> = {
  squash: "Squash",
  merge: "Merge commit",
  rebase: "Rebase",
  "pull-request": "Pull request",
};

export function mergingLabel({ running, method, acceptedOnly }: Merging) {
  if (!running) return "In the merge queue";
  if (method === "pull-request") return "Pushing the pull request";
  return acceptedOnly ? "Merging accepted hunks" : "Merging";
}

export const PullRequestLink = ({ url }: { url: string }) => (
  <OutsideLink href={url}>Pull request {/\/(\d+)$/.exec(url)?.[1]}</OutsideLink>
);
