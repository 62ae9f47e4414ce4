import { createStore } from "zustand";
import { dismissProblems } from "../lib/toast";
import { outdateAllCards, outdateCardsAfter } from "./board";
import { queryClient, refresh } from "./cache";
import { PERSON } from "./client";
import { UNREACHABLE } from "./connection";
import { refreshDiffs } from "./diffs";
import { keys } from "./keys";
import { staleAfter } from "./staleness";
import { listen } from "./stream";
import type { Event, Problem } from "./types";

/** `connections` counts how often the event stream has opened. `problem` is why it is down, if it is. */
type StreamStatus = { connections: number; problem: Problem | null };

export const streamStatus = createStore<StreamStatus>(() => ({ connections: 0, problem: null }));

type Listeners = { onEvent: (event: Event) => void; onConnected: () => void };

/** Refreshes the queries that the engine's events make stale. */
export function followEvents({ onEvent, onConnected }: Listeners) {
  addEventListener("focus", () => void Promise.all([keys.allSettings, keys.allDrafts].map(refresh)));
  listen((news) => {
    if (news.type === "lost") return streamStatus.setState({ problem: news.problem });
    if (news.type === "hello") {
      connected();
      onConnected();
    }
    outdateCardsAfter(news);
    if (news.type === "event") onEvent(news.event);
    // An agent's rejection takes a hunk out of its group, so that changes more than its file.
    const own = news.type === "event" && news.event.actor === PERSON ? news.event.what : undefined;
    const decided = own?.kind === "decided" ? own.files : undefined;
    for (const key of staleAfter(news)) {
      if (key[0] === "diff") void refreshDiffs(key, decided);
      else void refresh(key);
    }
  });
}

function connected() {
  const { connections } = streamStatus.getState();
  // After a reconnection the engine replays events, but not changes to turns, logs and worktrees. So read
  // everything again.
  outdateAllCards();
  if (connections > 0) void queryClient.invalidateQueries();
  dismissProblems(UNREACHABLE.code);
  streamStatus.setState({ connections: connections + 1, problem: null });
}
