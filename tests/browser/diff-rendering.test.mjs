import assert from "node:assert/strict";
import { test } from "node:test";
import { cursorAt, editedTask, numbered } from "./diff-support.mjs";

/** Runs in the page. React reports each commit to this hook, which is how its developer tools see renders. */
function recordRenderedRows() {
  const PERFORMED_WORK = 1;
  window.renderedRows = new Set();

  // `row` is the diff's row that the fiber is inside, if any.
  function visit(fiber, outerRow) {
    const row = fiber.memoizedProps?.row ?? outerRow;
    if (row && fiber.flags & PERFORMED_WORK) {
      window.renderedRows.add(`${row.kind} ${row.file.path}:${row.block?.changes[0].newFirst}`);
    }
    // A subtree that React skipped keeps its fibers, with the flags of an earlier commit.
    if (fiber.child === fiber.alternate?.child) return;
    for (let child = fiber.child; child; child = child.sibling) visit(child, row);
  }

  window.__REACT_DEVTOOLS_GLOBAL_HOOK__ = {
    supportsFiber: true,
    inject: () => 1,
    onCommitFiberRoot(_renderer, root) {
      if (window.isRecording) visit(root.current);
    },
  };
}

/** Presses a key, and gives the rows that rendered because of it. */
function rowsRenderedBy(page, key) {
  return page.evaluate(async (key) => {
    window.renderedRows.clear();
    window.isRecording = true;
    dispatchEvent(new KeyboardEvent("keydown", { key }));
    // React commits a key press in microtasks. Waiting only for those keeps out whatever the engine sends.
    for (let turn = 0; turn < 100; turn++) await null;
    window.isRecording = false;
    return [...window.renderedRows].sort();
  }, key);
}

test("a cursor move renders only the header that it leaves and the one that it reaches", async (t) => {
  const task = await editedTask(
    t,
    { "a.txt": numbered(30), "b.txt": numbered(3) },
    { "a.txt": numbered(30, { 10: "ten", 20: "twenty" }), "b.txt": numbered(3, { 2: "two" }) },
  );
  const page = await task.open({ viewport: { width: 1456, height: 1200 } });
  await page.addInitScript(recordRenderedRows);
  await page.reload();
  await cursorAt(page, "a.txt:10");

  assert.deepEqual(await rowsRenderedBy(page, "j"), ["block a.txt:10", "block a.txt:20"]);
  assert.deepEqual(await rowsRenderedBy(page, "j"), ["block a.txt:20", "block b.txt:2"]);
  await cursorAt(page, "b.txt:2");
});
