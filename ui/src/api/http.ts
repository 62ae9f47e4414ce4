import createClient, {
  type Client,
  type ClientPathsWithMethod,
  type MaybeOptionalInit,
  type MethodResponse,
} from "openapi-fetch";
import { ApiError } from "../lib/problem";
import { connection, NO_ACCESS, UNREACHABLE } from "./connection";
import type { Failure, paths } from "./types";

type Engine = Client<paths>;
type Method = "get" | "post" | "put" | "patch" | "delete";

/**
 * Calls a route of the OpenAPI document, which gives the types of its options and its answer.
 * Throws an `ApiError` unless the engine answers with a success.
 */
export async function request<
  M extends Method,
  Path extends ClientPathsWithMethod<Engine, M>,
  Options extends MaybeOptionalInit<paths[Path], M>,
>(method: M, path: Path, options: Options): Promise<MethodResponse<Engine, M, Path, Options>> {
  const { url, token } = await connection();
  const engine = createClient<paths>({
    baseUrl: url,
    headers: { Authorization: `Bearer ${token}` },
    fetch: reach,
  });
  // The signature above has checked the options. The library's own check can't see through its generics.
  const { data, error, response } = await engine.request(method, path, ...([options] as never));
  if (!response.ok) throw refusal(response, error as Failure | undefined);
  return data as MethodResponse<Engine, M, Path, Options>;
}

function reach(request: Request): Promise<Response> {
  return fetch(request).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
}

function refusal(response: Response, failure: Failure | undefined): ApiError {
  if (response.status === 401) return new ApiError(NO_ACCESS);
  return new ApiError(
    failure?.error ?? {
      code: "unexpected",
      message: `The engine answered ${response.status} ${response.statusText}.`,
      hint: "Try again. If it keeps happening, see the log in Muster's data folder.",
    },
  );
}
