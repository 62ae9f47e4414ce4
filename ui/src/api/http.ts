import { connection, NO_ACCESS } from "./connection";
import { ApiError, UNREACHABLE } from "./problem";
import type { Failure } from "./types";

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

type Options = {
  query?: Record<string, string | number | boolean | undefined>;
  /** Sent as JSON, unless it is a `Blob`. */
  body?: unknown;
  signal?: AbortSignal;
  /** Finishes although the page is closed. */
  keepalive?: boolean;
};

/** Resolves only with a success. Everything else is an `ApiError`. */
export async function send(method: Method, path: string, options: Options = {}): Promise<Response> {
  const { query = {}, body, ...init } = options;
  const { url, token } = await connection();
  const address = new URL(`/api${path}`, url);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) address.searchParams.set(name, String(value));
  }
  const headers = new Headers({ Authorization: `Bearer ${token}` });
  const isBytes = body instanceof Blob;
  if (body !== undefined)
    headers.set("Content-Type", isBytes ? "application/octet-stream" : "application/json");

  const response = await fetch(address, {
    ...init,
    method,
    headers,
    body: isBytes ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  if (!response.ok) throw await refusal(response);
  return response;
}

export async function json<Result>(method: Method, path: string, options?: Options): Promise<Result> {
  return (await send(method, path, options)).json();
}

async function refusal(response: Response): Promise<ApiError> {
  if (response.status === 401) return new ApiError(NO_ACCESS);
  const failure: Failure | undefined = await response.json().catch(() => undefined);
  return new ApiError(
    failure?.error ?? {
      code: "unexpected",
      message: `The engine answered ${response.status} ${response.statusText}.`,
      hint: "Try again. If it keeps happening, see the log in Muster's data folder.",
    },
  );
}
