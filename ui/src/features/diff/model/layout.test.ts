import { expect, test } from "vitest";
import { type PagedFile, unloadedFile } from "../../../api/pagedDiff";
import type { Comment, DiffFile } from "../../../api/types";
import { draftKey, draftPlace } from "../../../state/draftKeys";
import { bookmarkRow, sameRow } from "./bookmarks";
import type { FileOptions } from "./fileRows";
import { type Layout, type LayoutInput, layOut, layoutMaker } from "./layout";
import { splitLines } from "./lines";
import { placeOn } from "./places";
import { linesOf } from "./rows";
import { fileOf, numbered, outline, runsOf } from "./samples";

const view = { from: null, revision: 2, current: true };
const accepted = { decision: "accepted", decidedBy: "user", decidedIn: 1 } as const;
const edited = (edits: Record<number, string>, ...states: object[]) =>
  fileOf(numbered(40), numbered(40, edits), ...states);

function layoutOf(file: DiffFile, options: Partial<FileOptions> = {}, input: Partial<LayoutInput> = {}) {
  const optionsOf = () => ({ split: false, acceptedEarlier: new Set(["h1"]), ...options });
  return layOut({ files: [file], optionsOf, comments: [], drafts: [], view, ...input });
}

const rowsOf = (...args: Parameters<typeof layoutOf>) => layoutOf(...args).rows;

const check = (...args: Parameters<typeof rowsOf>) => expect(outline(rowsOf(...args)));

function thread(place: Partial<Comment>): Comment {
  const nowhere = {
    file: null,
    line: null,
    endLine: null,
    side: "new",
    original: null,
    revision: 1,
  } as const;
  return {
    id: 1,
    kind: "comment",
    author: "user",
    text: "?",
    replyTo: null,
    resolved: false,
    createdAt: 0,
    ...nowhere,
    ...place,
  };
}

test("neighbouring hunks are one block, and distant ones are two", () => {
  check(edited({ 10: "x\ny\n", 12: "", 30: "z\n" })).toBe(
    "file …6 block 7:7 8:8 9:9 -10 +10 +11 11:12 -12 13:13 14:14 15:15 …11 block 27:27 28:28 29:29 -30 +30 31:31 32:32 33:33 …7 end",
  );
});

test("a split view puts an edited line beside its old self", () => {
  check(edited({ 1: "x\ny\n" }), { split: true }).toBe("file block -1|+1 |+2 2:3 3:4 4:5 …36 end");
});

test("a hunk accepted in an earlier round folds, and reads as context where it is near", () => {
  const file = edited({ 1: "x\n", 3: "y\n" }, accepted);
  check(file).toBe("file accepted block :1 2:2 -3 +3 4:4 5:5 6:6 …34 end");
  check(file, { showAccepted: true }).toContain("accepted block -1 +1 2:2 -3");
  check(file, { acceptedEarlier: new Set() }).toContain("file block -1 +1");
});

test("an agent's acceptance folds nothing", () => {
  check(edited({ 1: "x\n" }, { ...accepted, decidedBy: "lead" })).toContain("file block -1 +1");
});

test("an accepted new file shows only its later edits, in one block however far apart", () => {
  const now = numbered(400, { 100: "x\n", 300: "y\n" });
  const file = fileOf("", now, {
    sinceAccepted: { revision: 1, blob: "then", changes: runsOf(numbered(400), now) },
  });
  check(file).toMatch(
    /^file …96 block edited 97:97 98:98 99:99 -100 \+100 (\S+ ){3}…193 (\S+ ){3}-300 \+300 (\S+ ){3}…97 end$/,
  );
  expect(rowsOf(file, { againstBase: ["h0"] }).flatMap(linesOf)).toHaveLength(400);
});

test("opened context stays open when a hunk appears above and inside it", () => {
  const expansions = { "up 20": 6 };
  const laidOut = (edits: Record<number, string>) =>
    check(edited(edits), { expansions, wholeText: splitLines(numbered(40, edits)) });
  laidOut({ 20: "x\n" }).toContain("file …10 11:11 12:12 13:13 14:14 15:15 16:16 block 17:17");
  laidOut({ 1: "a\nb\n", 18: "y\n", 20: "x\n" }).toContain("4:5 …6 11:12 12:13 13:14 14:15 block 15:16");
});

test("an open thread is never hidden", () => {
  const file = edited({ 1: "x\n" });
  const shown = (place: Partial<Comment>, options = {}) =>
    check(file, options, { comments: [thread(place)] });
  shown({ file: "a.txt", line: 1 }).toContain("-1 +1 thread");
  shown({ file: "a.txt", line: 1, side: "old" }).toContain("-1 thread +1");
  shown({ file: "a.txt", line: 30 }).toContain("file thread block");
  shown({ file: "a.txt", line: 1 }, { open: false }).toBe("file thread end");
  shown({ file: "other.txt", line: 1 }).toMatch(/^thread file/);
  shown({}).toMatch(/^thread file/);
});

test("a draft comes back from its key, and follows its line into a later revision", () => {
  const added = rowsOf(edited({ 10: "x\n" }))
    .flatMap(linesOf)
    .filter((line) => line.change);
  const place = draftPlace(draftKey(placeOn("a.txt", added, { from: null, revision: 1 })));
  check(edited({ 1: "a\nb\n", 10: "x\n" }), {}, { drafts: place ? [place] : [] }).toContain("-10 +11 draft");
  expect(draftPlace("inline:{")).toBeNull();
});

test("the reader's line is found again after lines are added above it", () => {
  const body = "a\n}\nb\n}\nc\n}\n";
  const [before, after] = [rowsOf(fileOf("", body)), layoutOf(fileOf("", `z\n}\n${body}`))];
  const index = before.findIndex((row) => linesOf(row)[0]?.new === 4);
  expect(linesOf(after.rows[sameRow(after, bookmarkRow(before, index))])[0]?.new).toBe(6);
});

test("whatever the edits, the rows with all context opened are the two texts", () => {
  let seed = 7;
  const random = (limit: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  for (let run = 0; run < 200; run++) {
    const edits = Object.fromEntries(
      Array.from({ length: 1 + random(8) }, () => [1 + random(40), "new\n".repeat(random(3))]),
    );
    const expansions = Object.fromEntries(
      Array.from({ length: 82 }, (_, n) => [`${n % 2 ? "up" : "down"} ${(n >> 1) + 1}`, 99]),
    );
    const after = numbered(40, edits);
    const rows = rowsOf(edited(edits), { expansions, wholeText: splitLines(after), split: run % 2 === 0 });
    for (const [side, text] of [
      ["old", numbered(40)],
      ["new", after],
    ] as const) {
      const lines = rows.flatMap(linesOf).filter((line) => line[side] !== null);
      expect(lines.map((line) => [line[side], line.text])).toEqual(
        splitLines(text).map((line, index) => [index + 1, line]),
      );
    }
    expect(new Set(rows.map((row) => row.key)).size).toBe(rows.length);
  }
});

test("replacing a file lays out only that file, and gives what laying out all of them would", () => {
  const loaded = (path: string): PagedFile => ({ ...edited({ 5: "five\n", 30: "thirty\n" }), path });
  const counts = { additions: 2, deletions: 2, hunks: 2, decidable: 2 };
  const unloaded = (path: string) => unloadedFile({ path, status: "modified", generated: false, ...counts });
  const asked: string[] = [];
  const acceptedEarlier = new Set<string>();
  function optionsOf({ path }: DiffFile) {
    asked.push(path);
    return { split: false, acceptedEarlier };
  }
  const settings = { optionsOf, comments: [thread({ file: "b", line: 5 })], drafts: [], view };
  const layOutAgain = layoutMaker(settings);
  let files = ["a", "b", "c"].map(unloaded);
  layOutAgain(files);

  for (const next of [loaded("b"), loaded("c"), loaded("a"), unloaded("b")]) {
    files = files.map((file) => (file.path === next.path ? next : file));
    asked.length = 0;
    const layout = layOutAgain(files);
    expect(asked).toEqual([next.path]);
    const afresh = layOut({ ...settings, files });
    expect([layout.rows, layout.blocks]).toEqual([afresh.rows, afresh.blocks]);
    const extentsIn = ({ blocks, extents }: Layout) =>
      ["a", "b", "c", ...blocks].map((it) => extents.get(it));
    expect(extentsIn(layout)).toEqual(extentsIn(afresh));
  }
});

test("the filter for gaps leaves out whole blocks, and keeps the line numbers of the rest", () => {
  const file = edited({ 2: "two\nmore\n", 20: "twenty\n", 22: "twenty-two\n" });
  check(file, { only: new Set(["h22"]) }).toBe(
    "file filtered …17 block 17:18 18:19 19:20 -20 +21 21:22 -22 +23 23:24 24:25 25:26 …15 end",
  );
});
