import { readFile } from "node:fs/promises";
import { basename } from "node:path";

export class UploadError extends Error {
  constructor(name, status) {
    super(`${name}: the server answered ${status}`);
    this.status = status;
  }
}

/** Uploads one file, and returns its name and size. */
export async function upload(path, config) {
  const name = basename(path);
  const body = await readFile(path);
  if (body.length > config.maxFileBytes) {
    throw new Error(`${name} is too large to upload`);
  }

  await put(name, body, config);
  return { name, bytes: body.length };
}

async function put(name, body, config) {
  const headers = { "user-agent": config.userAgent };
  if (config.token) {
    headers.authorization = `Bearer ${config.token}`;
  }
  const response = await fetch(new URL(encodeURIComponent(name), config.url), {
    method: "PUT",
    headers,
    body,
    signal: AbortSignal.timeout(config.timeoutMs),
  });
  if (!response.ok) {
    throw new UploadError(name, response.status);
  }
}
