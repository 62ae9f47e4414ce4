// One connection to the engine's events, shared by all tabs. A browser allows six connections to a host, so with
// one for each tab, six tabs could make no other request.

import { isTauri } from "@tauri-apps/api/core";
import { createParser } from "eventsource-parser";
import { toProblem } from "../lib/problem";
import { forgetConnection, UNREACHABLE } from "./connection";
import { request } from "./http";
import type { Problem, Push } from "./types";

/** "lost" says that the stream is down, and why. The next "hello" says that it is back. */
export type News = Push | { type: "lost"; problem: Problem };

/** A new tab asks for the stream's state, and the tab that reads the stream answers. */
type BetweenTabs = News | { type: "ask" } | { type: "answer"; state: News };

const NAME = "muster.events";
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

/** Calls `listener` for as long as the page lives. */
export function listen(listener: (news: News) => void) {
  let seq: number | undefined;
  let state: News | undefined;

  function hear(news: News) {
    if (news.type === "hello") seq = Math.min(seq ?? news.seq, news.seq);
    if (news.type === "event") seq = news.event.seq;
    if (news.type === "hello" || news.type === "lost") state = news;
    listener(news);
  }

  // The window is the only page of its kind, and a page that is not a secure context has no locks.
  if (isTauri() || !navigator.locks) return void readForever(() => seq, hear);

  const tabs = new BroadcastChannel(NAME);
  const tell = (message: BetweenTabs) => tabs.postMessage(message);
  let isReader = false;
  tabs.onmessage = ({ data }: MessageEvent<BetweenTabs>) => {
    if (data.type === "ask") {
      if (isReader && state)
        tell({ type: "answer", state: state.type === "hello" ? { ...state, seq: seq ?? state.seq } : state });
    } else if (data.type === "answer") {
      if (!state) hear(data.state);
    } else hear(data);
  };
  tell({ type: "ask" });
  // The lock passes to another tab when this one closes.
  void navigator.locks.request(NAME, () => {
    isReader = true;
    return readForever(
      () => seq,
      (news) => {
        tell(news);
        hear(news);
      },
    );
  });
}

async function readForever(lastSeq: () => number | undefined, hear: (news: News) => void): Promise<never> {
  let retryMs = FIRST_RETRY_MS;
  function receive(push: Push) {
    retryMs = FIRST_RETRY_MS;
    hear(push);
  }
  for (;;) {
    const problem = await read(lastSeq(), receive).then(() => UNREACHABLE, toProblem);
    hear({ type: "lost", problem });
    await new Promise((resolve) => setTimeout(resolve, retryMs));
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    forgetConnection();
  }
}

/** `EventSource` can't send the token as a header, so this reads the response itself. */
async function read(after: number | undefined, receive: (push: Push) => void) {
  const body = await request("get", "/api/events", { params: { query: { after } }, parseAs: "stream" });
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ data }) => receive(JSON.parse(data)) });
  for (;;) {
    // A broken stream is treated like one that has ended.
    const chunk = await reader.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    parser.feed(chunk.value);
  }
}
