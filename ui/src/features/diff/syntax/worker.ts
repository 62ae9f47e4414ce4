import type { Request } from "./protocol";
import { tokenize } from "./tokenize";

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  postMessage(await tokenize(data).catch(() => null));
});
