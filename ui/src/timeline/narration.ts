import type { Decision, Happening } from "../api/types";
import type { Tone } from "../components/Badge";
import { nameList, plural, shortCommit } from "../components/wording";
import { OUTCOMES } from "../workflows/standing";

/** `did` follows the actor's name, unless the event is `impersonal`. A `tone` marks a milestone. */
export type Narration = { did: string; detail?: string | null; tone?: Tone; impersonal?: true };

const DECIDED: Record<Decision, string> = { accepted: "accepted", rejected: "rejected", pending: "reset" };
const MOST_FILES_NAMED = 2;

/** Nothing for a comment, which is shown itself, or for what belongs to no task. */
export function narrate(what: Happening, actor: string): Narration | undefined {
  switch (what.kind) {
    case "projectAdded":
    case "projectsChanged":
    case "agentsChanged":
    case "membersChanged":
    case "rulesChanged":
    case "messagesChanged":
    case "goalsChanged":
    case "settingsChanged":
    case "commented":
      return undefined;
    case "created":
    case "edited":
    case "reopened":
    case "deleted":
    case "restored":
      return { did: `${what.kind} the task` };
    case "closed":
      return { did: "closed the task without merging" };
    case "started":
      return {
        did: `started the task ${what.agent ? `with ${what.agent}` : "with no agent"}`,
        tone: "accent",
      };
    case "completed":
      return { did: `completed the task at revision ${what.revision}`, tone: "accent" };
    case "reviewRequested":
      return what.reviewers.every((name) => name === actor)
        ? { did: "took on the review", tone: "waiting" }
        : { did: `asked ${nameList(what.reviewers)} to review`, tone: "waiting" };
    case "reviewStarted":
      return { did: "began to review", tone: "accent" };
    case "changesRequested":
      return { did: `requested changes to revision ${what.revision}${takenOut(what.takenOut)}`, tone: "bad" };
    case "approved": {
      const unread = what.unread > 0 ? `, with ${plural(what.unread, "hunk")} that you had not read` : "";
      return {
        did: `approved revision ${what.revision}${takenOut(what.takenOut)}${unread}`,
        detail: what.last ? null : "Another approval is still needed.",
        tone: "good",
      };
    }
    case "approvalLapsed":
      return {
        did: "The approval lapsed, because what was approved has changed",
        tone: "waiting",
        impersonal: true,
      };
    case "merged":
      return { did: `merged it into ${what.target} as ${shortCommit(what.commit)}`, tone: "good" };
    case "partlyMerged":
      return { did: `merged part of it into ${what.target} as ${shortCommit(what.commit)}`, tone: "good" };
    case "mergeQueued":
      return what.overridden
        ? {
            did: "queued the merge without its checks, hooks and audit",
            detail: what.overridden,
            tone: "waiting",
          }
        : { did: "queued the merge" };
    case "mergeCancelled":
      return { did: "took it out of the merge queue" };
    case "proposed":
      return {
        did: `pushed revision ${what.revision} to its pull request`,
        detail: what.url,
        tone: "accent",
      };
    case "updated":
      return what.conflicts.length > 0
        ? {
            did: `updated it from ${what.target}, with conflicts`,
            detail: what.conflicts.join(", "),
            tone: "waiting",
          }
        : { did: `updated it from ${what.target}` };
    case "checksEnded":
      return {
        did: `The checks ${what.failure ? "failed" : "passed"} on revision ${what.revision}`,
        detail: what.failure,
        tone: what.failure ? "bad" : "good",
        impersonal: true,
      };
    case "waived":
      return {
        did: what.reason ? "waived a finding" : "withdrew a waiver",
        detail: what.reason && `${what.finding}: ${what.reason}`,
      };
    case "mergeRefused":
      return { did: "The merge was refused", detail: what.message, tone: "bad", impersonal: true };
    case "revisionTaken":
      return { did: `made revision ${what.revision}` };
    case "revisionRestored":
      return { did: `restored revision ${what.revision}` };
    case "decided": {
      const files =
        what.files.length > MOST_FILES_NAMED ? plural(what.files.length, "file") : what.files.join(" and ");
      return {
        did: `${DECIDED[what.decision]} ${plural(what.hunks, "hunk")} in ${files}`,
        detail: what.reason,
      };
    }
    case "undone":
      return { did: `undid ${what.what}` };
    case "redone":
      return { did: `redid ${what.what}` };
    case "threadResolved":
      return { did: `${what.resolved ? "resolved" : "reopened"} a thread` };
    case "workflowStarted":
      return { did: `started ${what.workflow}`, tone: "accent" };
    case "workflowEnded": {
      const { title, tone } = OUTCOMES[what.outcome];
      return {
        did: `Run ${what.run} of ${what.workflow}: ${title.toLowerCase()}`,
        detail: what.reason,
        tone,
        impersonal: true,
      };
    }
    case "turnStarted":
      return { did: `began turn ${what.turn}` };
    case "turnEnded":
      return { did: `ended turn ${what.turn}` };
    case "agentStopped":
      return { did: "stopped the agent" };
    case "rateLimited":
      return { did: "The agent met a rate limit", detail: what.message, tone: "waiting", impersonal: true };
    case "budgetWarning":
      return { did: "A budget is nearly spent", detail: what.message, tone: "waiting", impersonal: true };
    case "planApproved":
      return { did: "approved the plan", tone: "good" };
    case "handedOver":
      return { did: `handed the task over to ${what.agent}`, tone: "accent" };
    case "attached":
      return { did: `attached ${what.name}` };
    case "agentFailed":
      return { did: "The agent failed", detail: what.message, tone: "bad", impersonal: true };
    case "permissionAnswered":
      return { did: `${what.allowed ? "allowed" : "denied"} a request`, detail: what.title };
    case "notice":
      return { did: what.message, impersonal: true };
  }
}

const takenOut = (hunks: number) => (hunks > 0 ? `, taking out ${plural(hunks, "hunk")}` : "");
