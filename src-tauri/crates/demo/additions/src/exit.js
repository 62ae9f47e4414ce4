/** 0 if every file was uploaded, 1 if only some were, and 2 if none was. */
export function exitCode(uploaded, failed) {
  if (failed.length === 0) {
    return 0;
  }
  return uploaded.length > 0 ? 1 : 2;
}
