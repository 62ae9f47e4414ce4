import { hashKey, MutationCache, QueryClient, type QueryKey, type Updater } from "@tanstack/react-query";
import { toProblem } from "../lib/problem";
import { showProblem } from "../lib/toast";
import { keys } from "./keys";

/** Refusals that mean muster.toml may not be as it was last read. */
const ABOUT_SETTINGS = ["untrusted", "stale_settings", "bad_config", "no_checks"];

/** Nothing polls or goes stale by age: the event stream says what to read again. */
export const queryClient = new QueryClient({
  defaultOptions: {
    // The engine is on this machine, so it answers when the network is down.
    queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // No failure is silent: it is a toast unless its mutation has an `onError` or shows it in place.
    onError: (error, _variables, _result, { options }) => {
      if (ABOUT_SETTINGS.includes(toProblem(error).code)) void refresh(keys.allSettings);
      if (!options.onError && !options.meta?.showsError) showProblem(error);
    },
  }),
});

/** Stores what a change is known to have left. A read that is under way may be from before it, so it starts over. */
export async function storeResult<Data>(
  queryKey: QueryKey,
  result: Updater<Data | undefined, Data | undefined>,
) {
  const wasReading = queryClient.isFetching({ queryKey, exact: true }) > 0;
  await queryClient.cancelQueries({ queryKey, exact: true });
  queryClient.setQueryData<Data>(queryKey, result);
  if (wasReading) void refresh(queryKey);
}

const GATHER_MS = 30;
/** During a long burst, a slow read is followed by a rest some times as long, so that the engine gets on with its work. */
const REST_FACTOR = 3;
const LONGEST_REST_MS = 1500;
const refreshing = new Map<string, { again: boolean }>();

/** Reads these queries again. A burst of calls becomes one request at a time, and the last is never lost. */
export async function refresh(queryKey: QueryKey) {
  const id = hashKey(queryKey);
  const underWay = refreshing.get(id);
  if (underWay) {
    underWay.again = true;
    return;
  }
  const state = { again: true };
  refreshing.set(id, state);
  for (let took = 0, reads = 0; state.again; reads++) {
    const rest = reads < 2 ? 0 : Math.min(took * REST_FACTOR, LONGEST_REST_MS);
    await new Promise((resolve) => setTimeout(resolve, Math.max(GATHER_MS, rest)));
    const began = performance.now();
    // A request already in flight may have been answered before the change.
    state.again = queryClient.isFetching({ queryKey }) > 0;
    await queryClient.invalidateQueries({ queryKey }, { cancelRefetch: false });
    took = performance.now() - began;
  }
  refreshing.delete(id);
}
