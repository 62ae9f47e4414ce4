const DEFAULTS = {
  // The load balancer drops a request after 30 seconds, so give up first.
  timeoutMs: 25_000,
  userAgent: "parcel/1.4",
  maxFileBytes: 50 * 1024 * 1024,
};

/** Reads the settings from the environment. */
export function loadConfig(env = process.env) {
  if (!env.PARCEL_URL) {
    throw new Error("PARCEL_URL is not set");
  }
  return {
    ...DEFAULTS,
    url: new URL(env.PARCEL_URL),
    token: env.PARCEL_TOKEN,
  };
}
