import { invoke, isTauri } from "@tauri-apps/api/core";
import { ApiError, toProblem } from "../lib/problem";
import type { Connection, Problem } from "./types";

const TOKEN_KEY = "muster.token";

export const NO_ACCESS: Problem = {
  code: "unauthorized",
  message: "This page has no valid token for Muster's engine.",
  hint: "Open the whole address that `muster serve` prints, with its `#token=` part.",
};

export const UNREACHABLE: Problem = {
  code: "unreachable",
  message: "Muster's engine is not answering.",
  hint: "If it has stopped, run `muster serve` and open the address that it prints.",
};

let fromWindow: Promise<Connection> | undefined;

/**
 * The engine's address and token. The window asks its native side, which starts the engine if needed. In a
 * browser, the engine is the page's own origin.
 */
export async function connection(): Promise<Connection> {
  if (isTauri()) {
    fromWindow ??= invoke<Connection>("connection").catch((error) => {
      throw new ApiError(toProblem(error));
    });
    return fromWindow;
  }
  const token = localStorage.getItem(TOKEN_KEY);
  if (!token) throw new ApiError(NO_ACCESS);
  return { url: location.origin, token };
}

/** Makes the window ask for the address again, because a restarted engine may have another. */
export function forgetConnection() {
  fromWindow = undefined;
}

/** Stores a token that came in the address, and removes it from the address and the history. */
export function adoptToken() {
  const { token, rest } = splitToken(location.hash);
  if (!token) return;
  localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, "", rest);
}

/** Reads both `#token=T` and `#/projects/1?token=T`. */
export function splitToken(hash: string): { token: string | null; rest: string } {
  const [path, query] = hash.startsWith("#/") ? hash.split("?") : ["#/", hash.slice(1)];
  const params = new URLSearchParams(query);
  const token = params.get("token");
  params.delete("token");
  const others = params.toString();
  return { token, rest: others ? `${path}?${others}` : `${path}` };
}
