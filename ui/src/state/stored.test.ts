// @vitest-environment happy-dom

import { beforeEach, expect, test, vi } from "vitest";
import type { Draft } from "../api/types";

const task = { project: 1, id: 2 };

beforeEach(() => {
  localStorage.clear();
  // The stores read localStorage when their modules load.
  vi.resetModules();
});

test("preferences that an earlier version stored are read", async () => {
  localStorage.setItem("muster.theme", "dark");
  localStorage.setItem("muster.offer./home/a.b/repo", "suggested");
  localStorage.setItem("muster.token", "secret");
  const { preferences } = await import("./preferences");
  expect(preferences.getState()).toEqual({ theme: "dark", "offer./home/a.b/repo": "suggested" });
});

test("changing one preference doesn't undo another tab's change to another", async () => {
  localStorage.setItem("muster.theme", "dark");
  const { preferences } = await import("./preferences");
  localStorage.setItem("muster.theme", "light");
  preferences.setState({ diffStyle: "split" });
  expect({ ...localStorage }).toEqual({ "muster.theme": "light", "muster.diffStyle": "split" });
});

/** The drafts module, on an engine whose answers are given by hand. */
async function withSlowEngine() {
  const { api } = await import("../api/client");
  const reads: ((drafts: Draft[]) => void)[] = [];
  const saves: { text: string; succeed: () => void; fail: () => void }[] = [];
  api.drafts = () => new Promise((answer) => reads.push(answer));
  api.saveDraft = (_task, { text }) =>
    new Promise((answer, fail) => saves.push({ text, succeed: () => answer(new Response()), fail }));
  return { reads, saves, ...(await import("./drafts")) };
}

test("an answer from before a draft was saved doesn't overwrite it", async () => {
  const { reads, saves, loadDrafts, saveDraft, knownDraft } = await withSlowEngine();
  const first = loadDrafts(task);
  reads.pop()?.([{ key: "removed", text: "old" }]);
  await first;

  const loading = loadDrafts(task);
  saveDraft(task, { key: "typed", text: "new" });
  saveDraft(task, { key: "removed", text: "" });
  saves[0]?.succeed();
  await vi.waitUntil(() => saves[1]);

  reads[0]?.(["typed", "removed", "other"].map((key) => ({ key, text: "old" })));
  await loading;
  expect(["typed", "removed", "other"].map((key) => knownDraft(task, key))).toEqual([
    "new",
    undefined,
    "old",
  ]);
});

test("text typed during a save is saved after it, and a failed save is tried again", async () => {
  const { saves, saveDraft, flushDrafts } = await withSlowEngine();
  for (const text of ["a", "ab", "abc"]) saveDraft(task, { key: "comment", text });
  expect(saves).toHaveLength(1);
  saves[0]?.succeed();
  (await vi.waitUntil(() => saves[1])).fail();

  await vi.waitUntil(() => {
    void flushDrafts();
    return saves[2];
  });
  expect(saves.map(({ text }) => text)).toEqual(["a", "abc", "abc"]);
});
