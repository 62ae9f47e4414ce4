/** One line for a file that was uploaded. */
export function fileLine({ name, bytes }) {
  return `${name}  ${bytes} bytes`;
}

/** The line that ends a run. */
export function summary(files) {
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  const size = `${total} bytes`;
  const count = files.length === 1 ? "1 file" : `${files.length} files`;
  return `Uploaded ${count}, ${size}`;
}

/** 0 if every file was uploaded, 1 if only some were, and 2 if none was. */
export function exitCode(uploaded, failed) {
  if (failed.length === 0) {
    return 0;
  }
  return uploaded.length > 0 ? 1 : 2;
}
