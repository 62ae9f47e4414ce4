import { QueryObserver } from "@tanstack/react-query";
import { afterEach, expect, test, vi } from "vitest";
import { queryClient } from "./cache";
import { api } from "./client";
import { diffQuery, loadFiles, refreshDiffs } from "./diffs";
import { keys } from "./keys";
import type { DiffPage, DiffSummary } from "./types";

afterEach(() => vi.restoreAllMocks());

const summaryOf = (revision: number) =>
  ({ diff: { revision, from: null }, files: [{ path: "a" }, { path: "b" }] }) as DiffSummary;

/** A large diff on screen, once its summary has arrived. */
async function watch(id: number) {
  const task = { project: 1, id };
  const summaries = vi.spyOn(api, "diffSummary").mockResolvedValue(summaryOf(1));
  const pages = vi
    .spyOn(api, "diffPage")
    .mockImplementation(
      async (_, { path = [] }) => ({ from: null, files: path.map((one) => ({ path: one })) }) as DiffPage,
    );
  const observer = new QueryObserver(queryClient, diffQuery(task, {}));
  observer.subscribe(() => {});
  const result = () => observer.getCurrentResult();
  await vi.waitUntil(() => result().data);
  return { task, summaries, pages, result };
}

test("a diff whose read has failed is read again when the reader moves on", async () => {
  const { task, summaries, pages, result } = await watch(1);
  pages.mockRejectedValueOnce(new Error("down"));
  summaries.mockRejectedValueOnce(new Error("down"));
  loadFiles(task, ["a"]);
  await vi.waitUntil(() => result().error);

  loadFiles(task, ["b"]);
  await vi.waitUntil(() => !result().error, 10_000);
  expect(result().data?.files).toEqual([{ path: "a" }, { path: "b" }]);
});

test("a decision that cancels the read of a new revision doesn't leave the old one on screen", async () => {
  const { task, summaries, result } = await watch(2);
  summaries.mockReturnValueOnce(new Promise(() => {})).mockResolvedValue(summaryOf(2));
  void refreshDiffs(keys.diff(task));
  await vi.waitUntil(() => summaries.mock.calls.length === 2, 10_000);

  await queryClient.cancelQueries({ queryKey: keys.diff(task) });
  await refreshDiffs(keys.diff(task), ["a"]);
  expect(result().data?.revision).toBe(2);
});
