/** A text's lines, each with its line end. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export type LineEnd = "lf" | "crlf" | "none";

export function lineEnd(line: string): LineEnd {
  if (!line.endsWith("\n")) return "none";
  return line.endsWith("\r\n") ? "crlf" : "lf";
}

const END_LENGTH = { none: 0, lf: 1, crlf: 2 };

export const withoutEnd = (line: string) => line.slice(0, line.length - END_LENGTH[lineEnd(line)]);
