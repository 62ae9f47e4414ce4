import type { Speech } from "../api/types";
import { displayName } from "./names";

/** What a speaker did, to follow their name: "asked you". */
export function describeSpeech(speech: Speech, to: string) {
  const whom = displayName(to);
  switch (speech) {
    case "message":
      return `wrote to ${whom}`;
    case "question":
      return `asked ${whom}`;
    case "answer":
      return `answered ${whom}`;
    case "dismissal":
      return `put aside a question from ${whom}`;
    case "changeRequest":
      return `asked ${whom} for changes`;
    case "handOver":
      return `handed the task to ${whom}`;
  }
}
