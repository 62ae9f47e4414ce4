import { expect, test } from "vitest";
import { filesToShow, withGapsToggled } from "./files";
import { fileOf } from "./samples";

const PATHS = ["Cargo.toml", "src/auth/token.rs", "src-gen/a.rs", "src/upload.rs", "src/a.rs", "tests/a.rs"];
const files = PATHS.map((path) => ({ ...fileOf("", "x\n"), path }));
const shown = (filter: string) => filesToShow(files, filter).map((file) => file.path);

test("a folder's files stay together, and the root's come last", () => {
  expect(shown("").join(" ")).toBe(
    "src-gen/a.rs src/a.rs src/upload.rs src/auth/token.rs tests/a.rs Cargo.toml",
  );
});

test("a filter takes words in any order, and leaves out those after an exclamation mark", () => {
  expect(shown("TOKEN src")).toEqual(["src/auth/token.rs"]);
  expect(shown(".rs !src")).toEqual(["tests/a.rs"]);
  expect(shown("!")).toHaveLength(PATHS.length);
});

test("the word for gaps keeps the files that have some, and combines with the others", () => {
  const withGaps = new Set(["src/a.rs", "tests/a.rs"]);
  expect(filesToShow(files, "!tests has:gap", withGaps).map(({ path }) => path)).toEqual(["src/a.rs"]);
  expect(withGapsToggled("src")).toBe("has:gap src");
  expect(withGapsToggled("has:gap src")).toBe("src");
});
