import type { RunRef, TaskRef } from "./client";
import type { ProjectId, TaskNumber } from "./types";

/** Query keys. Each is also the prefix of any key that narrows it, such as a diff's query. */
export const keys = {
  everything: [],
  attention: ["attention"],
  /** Under the key of what needs the person, since it lists that too. */
  news: ["attention", "news"],
  agents: ["agents"],
  projects: ["projects"],
  doctor: ["doctor"],
  sandbox: ["sandbox"],
  offer: (agent: string, model: string) => ["offer", agent, model],
  rules: (project: ProjectId) => ["rules", project],
  /** These are under the tasks' key, since they change with the tasks. */
  goals: (project: ProjectId) => ["tasks", project, "goals"],
  usage: (project: ProjectId) => ["tasks", project, "usage"],
  spentBudgets: (project: ProjectId, task?: TaskNumber) => ["tasks", project, "spentBudgets", task],
  runs: (project: ProjectId) => ["tasks", project, "runs"],
  run: (run: RunRef) => ["tasks", run.project, "runs", run.id],
  taskWorkflows: (task: TaskRef) => ["tasks", task.project, task.id, "workflows"],
  taskRuns: (task: TaskRef) => ["tasks", task.project, task.id, "runs"],
  mergePreview: (task: TaskRef) => ["tasks", task.project, task.id, "mergePreview"],
  findings: (task: TaskRef) => ["tasks", task.project, task.id, "findings"],
  workflows: (project: ProjectId) => ["workflows", project],
  branches: (project: ProjectId) => ["branches", project],
  members: (project: ProjectId) => ["members", project],
  deskLogs: (project: ProjectId) => ["deskLog", project],
  messages: (project: ProjectId) => ["messages", project],
  prompts: (project: ProjectId) => ["prompts", project],
  allSettings: ["settings"],
  settings: (project: ProjectId) => ["settings", project],
  /** These two are under the settings' key, since they go stale with them. */
  targetCheck: (project: ProjectId) => ["settings", project, "targetCheck"],
  standingRules: (project: ProjectId) => ["settings", project, "standingRules"],
  targetOutput: (project: ProjectId) => ["targetOutput", project],
  remote: (project: ProjectId) => ["remote", project],
  disk: (project: ProjectId) => ["disk", project],
  /** Covers the board, lists of cards and each task's detail, because a change to one task can unblock another. */
  tasks: (project: ProjectId) => ["tasks", project],
  board: (project: ProjectId) => ["tasks", project, "board"],
  task: (task: TaskRef) => ["tasks", task.project, task.id],
  outline: (project: ProjectId) => ["outline", project],
  brief: (task: TaskRef) => ["brief", task.project, task.id],
  diff: (task: TaskRef) => ["diff", task.project, task.id],
  /** Under the tasks' key, since it changes with the worktree. */
  conflict: (task: TaskRef, path: string) => ["tasks", task.project, task.id, "conflict", path],
  revisions: (task: TaskRef) => ["revisions", task.project, task.id],
  timeline: (task: TaskRef) => ["timeline", task.project, task.id],
  log: (task: TaskRef) => ["log", task.project, task.id],
  jobs: (task: TaskRef) => ["jobs", task.project, task.id],
  jobOutput: (task: TaskRef) => ["jobOutput", task.project, task.id],
  allEvidence: (project: ProjectId) => ["evidence", project],
  evidence: (task: TaskRef) => ["evidence", task.project, task.id],
  allDrafts: ["drafts"],
  drafts: (task: TaskRef) => ["drafts", task.project, task.id],
};
