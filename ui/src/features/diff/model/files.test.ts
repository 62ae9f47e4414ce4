import { expect, test } from "vitest";
import { filesToShow } from "./files";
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
