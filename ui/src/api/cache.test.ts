import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { queryClient, refresh, storeResult } from "./cache";

/** A query on screen whose requests are answered by hand. */
function watch(name: string) {
  const answers: ((value: string) => void)[] = [];
  const queryFn = () => new Promise<string>((answer) => answers.push(answer));
  const observer = new QueryObserver(queryClient, { queryKey: [name], queryFn });
  observer.subscribe(() => {});
  return { answers, shown: () => observer.getCurrentResult().data };
}

test("a burst of pushes costs one request", async () => {
  queryClient.setQueryData(["burst"], "old");
  const { answers, shown } = watch("burst");
  const refreshed = Promise.all(Array.from({ length: 100 }, () => refresh(["burst"])));
  await vi.waitUntil(() => answers[0]).then((answer) => answer("new"));
  await refreshed;
  expect([answers.length, shown()]).toEqual([1, "new"]);
});

test("a push during a request is not lost to that request's older answer", async () => {
  queryClient.setQueryData(["race"], "oldest");
  const { answers, shown } = watch("race");
  const refreshed = refresh(["race"]);
  const answerFirst = await vi.waitUntil(() => answers[0]);
  await refresh(["race"]);
  answerFirst("old");
  await vi.waitUntil(() => answers[1]).then((answer) => answer("new"));
  await refreshed;
  expect(shown()).toBe("new");
});

test("a change's result is not overwritten by a request from before the change", async () => {
  queryClient.setQueryData(["result"], "oldest");
  const { answers, shown } = watch("result");
  void refresh(["result"]);
  const answerFirst = await vi.waitUntil(() => answers[0]);
  await storeResult(["result"], "new");
  answerFirst("old");
  await vi.waitUntil(() => answers[1]);
  expect(shown()).toBe("new");
});
