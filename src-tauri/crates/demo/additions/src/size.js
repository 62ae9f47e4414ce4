const UNITS = [
  ["MB", 1e6],
  ["kB", 1e3],
];

/** A size in the largest unit that it fills: "48.2 MB". */
export function formatSize(bytes) {
  for (const [unit, size] of UNITS) {
    if (bytes >= size) {
      return `${(bytes / size).toFixed(1)} ${unit}`;
    }
  }
  return `${bytes} bytes`;
}
