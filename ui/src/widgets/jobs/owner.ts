import type { TaskRef } from "../../api/client";
import type { ProjectId } from "../../api/types";

/** What a job belongs to: a task, or a check of a project's target branch. */
export type JobOwner = TaskRef | { targetOf: ProjectId };
