import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { ParsedMarkdown } from "./ParsedMarkdown";

const html = (text: string) => renderToStaticMarkup(<ParsedMarkdown text={text} />);

test("HTML stays text", () => {
  expect(html("Use Vec<u8> and <b>this</b>")).toContain("Use Vec&lt;u8&gt; and &lt;b&gt;this&lt;/b&gt;");
});

test("an image is named, not loaded", () => {
  const shown = html("![the chart](https://example.com/chart.png)");
  expect(shown).toContain("Image: the chart");
  expect(shown).not.toContain("<img");
});

test.each(["javascript:void(0)", "file:///notes.txt", "src/main.rs", "#/projects/2"])(
  "%s is no link",
  (address) => {
    expect(html(`[here](${address})`)).not.toContain("<a");
  },
);

test("a web link opens apart from the page", () => {
  expect(html("https://example.com")).toContain('target="_blank"');
});
