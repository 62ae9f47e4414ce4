import { createParser } from "eventsource-parser";
import { createStore } from "../app/store";
import { queryClient, refresh } from "./cache";
import { forgetConnection } from "./connection";
import { refreshDiffs } from "./diffs";
import { flushDrafts } from "./drafts";
import { send } from "./http";
import { keys } from "./keys";
import { toProblem, UNREACHABLE } from "./problem";
import { staleAfter } from "./staleness";
import type { Event, Problem, Push } from "./types";

/** `problem` is why there is no stream now. */
type Link = { everConnected: boolean; problem: Problem | null };

export const link = createStore<Link>({ everConnected: false, problem: null });

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

/** Keeps every query true for as long as the page lives, through restarts of the engine. */
export async function followEvents(onEvent: (event: Event) => void): Promise<never> {
  let seq: number | undefined;
  let retryMs = FIRST_RETRY_MS;

  function receive(push: Push) {
    if (push.type === "hello") {
      seq = Math.min(seq ?? push.seq, push.seq);
      retryMs = FIRST_RETRY_MS;
      connected();
    }
    if (push.type === "event") {
      seq = push.event.seq;
      onEvent(push.event);
    }
    const decided =
      push.type === "event" && push.event.what.kind === "decided" ? push.event.what.files : undefined;
    for (const key of staleAfter(push)) void (key[0] === "diff" ? refreshDiffs(key, decided) : refresh(key));
  }

  addEventListener("focus", () => refresh(keys.allSettings));
  for (;;) {
    const problem = await readStream(seq, receive).then(() => UNREACHABLE, toProblem);
    link.set({ ...link.get(), problem });
    await new Promise((resolve) => setTimeout(resolve, retryMs));
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    forgetConnection();
  }
}

function connected() {
  // Only events are replayed. What runs, logs and worktrees did meanwhile has to be read again.
  if (link.get().everConnected) void queryClient.invalidateQueries();
  link.set({ everConnected: true, problem: null });
  void flushDrafts();
}

/** `EventSource` can't send the token as a header, so this reads the response itself. */
async function readStream(after: number | undefined, receive: (push: Push) => void) {
  const response = await send("GET", "/events", { query: { after } });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ data }) => receive(JSON.parse(data)) });
  while (reader) {
    // A broken stream is no different from one that has ended.
    const chunk = await reader.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    parser.feed(chunk.value);
  }
}
