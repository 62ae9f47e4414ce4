import { expect, test } from "vitest";
import { joinCommand, splitCommand } from "./command";

test("quotes keep an argument whole, and nothing expands", () => {
  expect(splitCommand(` "/opt/my agent/run"  --name='a b' $HOME ""`)).toEqual([
    "/opt/my agent/run",
    "--name=a b",
    "$HOME",
    "",
  ]);
});

test("a command that is shown can be typed back", () => {
  const words = ["agent", "it's", 'say "hi"', "$(date)", ""];
  expect(splitCommand(joinCommand(words))).toEqual(words);
});
