import assert from "node:assert/strict";
import { test } from "node:test";
import { stored, utf8 } from "./disk.mjs";
import { begin, decide, repository, review, TWO_EDITS } from "./support.mjs";

const { hunks } = TWO_EDITS;

/** Reviews one file through its three versions. By default the edit of line 1 is rejected. */
function reviewText([base, work, result], options = {}) {
  const attributes = options.attributes && { ".gitattributes": options.attributes };
  const files = {
    base: { "a.txt": base, ...attributes },
    work: { "a.txt": work },
    result: { "a.txt": result },
  };
  return review({ hunks, ...files, ...options });
}

const versions = (encode) =>
  [TWO_EDITS.base, TWO_EDITS.work, TWO_EDITS.result].map((it) => encode(it["a.txt"]));
const crlf = (text) => text.replaceAll("\n", "\r\n");

test("CRLF stays CRLF, and the diff shows it", async () => {
  const { project, shown } = await reviewText(versions(crlf));
  assert.deepEqual([shown[1].removed, shown[1].added], ["three\r\n", "THREE\r\n"]);
  assert.equal(stored(project, "a.txt"), "one\r\ntwo\r\nTHREE\r\n");
});

test("each line of a file with mixed line ends keeps its own", async () => {
  await reviewText(["a\r\nb\nc\rd\r\ne\nf\n", "a\nb\nC\rd\r\ne\nf\r\n", "a\r\nb\nC\rd\r\ne\nf\r\n"], {
    hunks: ["reject a.txt:1", "accept a.txt:3", "accept a.txt:5"],
  });
});

test("under autocrlf the files have CRLF and the commit has LF", async () => {
  const { project } = await reviewText(versions(crlf), { config: { "core.autocrlf": "true" } });
  assert.equal(stored(project, "a.txt"), "one\ntwo\nTHREE\n");
});

test("under autocrlf a file committed with CRLF isn't rewritten to LF", async () => {
  const project = repository({ "a.txt": versions(crlf)[0], "untouched.txt": "x\r\n" });
  project.git("config", "core.autocrlf", "true");
  await reviewText(versions(crlf), { project });
  assert.equal(stored(project, "a.txt"), "one\r\ntwo\r\nTHREE\r\n");
  assert.equal(stored(project, "untouched.txt"), "x\r\n");
});

test("safecrlf doesn't keep a file with mixed line ends from review", async () => {
  const project = repository(TWO_EDITS.base, { config: { "core.autocrlf": "input" } });
  project.git("config", "core.safecrlf", "true");
  await decide(await begin(project, { "a.txt": "ONE\r\ntwo\nTHREE\n" }), hunks);
});

test("an eol attribute applies to the files and not to the commit", async () => {
  const { project } = await reviewText(versions(crlf), { attributes: "*.txt text eol=crlf\n" });
  assert.equal(stored(project, "a.txt"), "one\ntwo\nTHREE\n");
});

test("a rejected loss of the BOM brings it back", async () => {
  await reviewText(["\xef\xbb\xbfone\ntwo\nthree\n", "one\ntwo\nTHREE\n", "\xef\xbb\xbfone\ntwo\nTHREE\n"]);
});

test("a missing final newline stays missing, and a rejected one isn't added", async () => {
  await review({
    base: { added: "a\nb\nc", dropped: "a\nb\nc\n", never: "a\nb\nc" },
    work: { added: "A\nb\nc\nd\n", dropped: "A\nb\nc", never: "A\nb\nC" },
    hunks: [
      "accept added:1",
      "reject added:3",
      "accept dropped:1",
      "reject dropped:3",
      "reject never:1",
      "accept never:3",
    ],
    result: { added: "A\nb\nc", dropped: "A\nb\nc\n", never: "a\nb\nC" },
  });
});

test("text that isn't UTF-8 keeps its bytes", async () => {
  await reviewText([
    "caf\xe9\n\x93\xfa\x96\x7b\n\xff\n",
    "caf\xe8\n\x93\xfa\x96\x7b\n\xfe\n",
    "caf\xe9\n\x93\xfa\x96\x7b\n\xfe\n",
  ]);
});

test("a working-tree-encoding file is read as text and written in its encoding", async () => {
  const utf16 = (text) => Buffer.from(text.replace("THREE", "三"), "utf16le").toString("latin1");
  const { project, shown } = await reviewText(versions(utf16), {
    attributes: "*.txt working-tree-encoding=UTF-16LE\n",
  });
  assert.equal(shown[1].added, "三\n");
  assert.equal(stored(project, "a.txt"), utf8("one\ntwo\n三\n"));
});

test("of identical hunks, only the rejected one comes out", async () => {
  await reviewText(["a\nb\nc\nd\n", "a\nlog\nb\nlog\nc\nlog\nd\n", "a\nlog\nb\nc\nlog\nd\n"], {
    hunks: ["accept a.txt:1", "reject a.txt:2", "accept a.txt:3"],
  });
});

test("an attribute that the agent adds can't hide a change", async () => {
  await review({
    ...TWO_EDITS,
    work: { ...TWO_EDITS.work, ".gitattributes": "*.txt -diff\n" },
    hunks: ["reject .gitattributes", ...hunks],
  });
});
