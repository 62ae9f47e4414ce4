import type { JobState } from "../../api/types";

export const isActive = (state: JobState | undefined) => state === "queued" || state === "running";
