/** One line for a file that was uploaded. */
export function fileLine({ name, bytes }) {
  return `${name}  ${bytes} bytes`;
}

/** The line that ends a run. */
export function summary(files) {
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  const count = files.length === 1 ? "1 file" : `${files.length} files`;
  return `Uploaded ${count}, ${total} bytes`;
}
