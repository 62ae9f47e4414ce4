import { request } from "./http";
import type * as T from "./types";

/** Enough to name a task. A `Task` or a `TaskDetail` is one. */
export type TaskRef = { project: T.ProjectId; id: T.TaskNumber };

export type RunRef = { project: T.ProjectId; id: T.RunId };

/** The person's name, wherever an actor, author or reviewer is named. */
export const PERSON = "user";

/** The actor of the engine's own actions, such as ending an approval that no longer holds. */
export const SYSTEM = "muster";

const PROJECT = "/api/projects/{project}";
const TASK = `${PROJECT}/tasks/{task}` as const;
const RUN = `${PROJECT}/runs/{id}` as const;

type QueryOf<Path extends keyof T.paths> = NonNullable<
  NonNullable<T.paths[Path]["get"]>["parameters"]["query"]
>;

export type DiffQuery = QueryOf<`${typeof TASK}/diff/summary`>;
export type BoardQuery = QueryOf<`${typeof PROJECT}/board`>;
export type TaskQuery = QueryOf<`${typeof PROJECT}/tasks`>;
export type LogQuery = QueryOf<`${typeof TASK}/log`>;
export type MergePreviewQuery = QueryOf<`${typeof TASK}/merge-preview`>;
export type InstallQuery = Partial<T.InstallOptions>;
export type MessageQuery = QueryOf<`${typeof PROJECT}/messages`>;

const taskPath = ({ project, id }: TaskRef) => ({ project, task: String(id) });
const runPath = ({ project, id }: RunRef) => ({ project, id });

/** The routes that the UI calls. The event stream is read in stream.ts. */
export const api = {
  status: () => request("get", "/api/status", {}),
  shutdown: () => request("post", "/api/shutdown", {}),
  attention: () => request("get", "/api/attention", {}),
  notePresence: () => request("post", "/api/presence", {}),
  news: () => request("get", "/api/digest", {}),
  dismissDigest: () => request("delete", "/api/digest", {}),

  agents: async () => (await request("get", "/api/agents", {})).agents,
  addAgent: (body: T.NewAgent) => request("post", "/api/agents", { body }),
  removeAgent: (name: string) => request("delete", "/api/agents/{name}", { params: { path: { name } } }),
  installAgent: (name: string, query: InstallQuery) =>
    request("post", "/api/agents/{name}/install", { params: { path: { name }, query } }),
  agentHealth: (name: string) => request("get", "/api/agents/{name}/health", { params: { path: { name } } }),
  signInMethods: async (name: string) =>
    (await request("get", "/api/agents/{name}/sign-in", { params: { path: { name } } })).methods,
  signIn: (name: string, body: T.SignIn) =>
    request("post", "/api/agents/{name}/sign-in", { params: { path: { name } }, body }),
  errands: async () => (await request("get", "/api/agent-errands", {})).errands,
  stopErrand: (name: string) =>
    request("delete", "/api/agents/{name}/errand", { params: { path: { name } } }),
  registry: (query: QueryOf<"/api/agent-registry">) =>
    request("get", "/api/agent-registry", { params: { query } }),
  offer: (name: string, model?: string) =>
    request("get", "/api/agents/{name}/models", { params: { path: { name }, query: { model } } }),
  doctor: () => request("get", "/api/doctor", {}),
  sandbox: () => request("get", "/api/sandbox", {}),
  setSandboxPolicy: (body: T.SandboxPolicy) => request("put", "/api/sandbox", { body }),

  runners: async () => (await request("get", "/api/runners", {})).runners,
  saveRunner: (body: T.Runner) => request("post", "/api/runners", { body }),
  removeRunner: (name: string) => request("delete", "/api/runners/{name}", { params: { path: { name } } }),
  runnerHealth: (name: string) =>
    request("get", "/api/runners/{name}/health", { params: { path: { name } } }),

  projects: async () => (await request("get", "/api/projects", {})).projects,
  addProject: (body: T.NewProject) => request("post", "/api/projects", { body }),
  locateProject: (path: string) => request("get", "/api/projects/locate", { params: { query: { path } } }),
  relocateProject: (project: T.ProjectId, path: string) =>
    request("post", `${PROJECT}/relocate`, { params: { path: { project } }, body: { path } }),
  removeProject: (project: T.ProjectId) => request("delete", PROJECT, { params: { path: { project } } }),
  openDemo: () => request("post", "/api/demo", {}),
  branches: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/branches`, { params: { path: { project } } })).branches,

  settings: (project: T.ProjectId) =>
    request("get", `${PROJECT}/settings`, { params: { path: { project } } }),
  saveSettings: (project: T.ProjectId, body: T.SaveSettings) =>
    request("put", `${PROJECT}/settings`, { params: { path: { project } }, body }),
  trust: (project: T.ProjectId, commands: string) =>
    request("post", `${PROJECT}/trust`, { params: { path: { project } }, body: { commands } }),
  targetCheck: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/check`, { params: { path: { project } } })).check,
  checkTarget: (project: T.ProjectId, body: T.NewTargetCheck) =>
    request("post", `${PROJECT}/check`, { params: { path: { project } }, body }),
  stopTargetCheck: (project: T.ProjectId) =>
    request("post", `${PROJECT}/check/stop`, { params: { path: { project } } }),
  savePassed: (project: T.ProjectId) =>
    request("post", `${PROJECT}/check/save`, { params: { path: { project } } }),
  targetOutput: (project: T.ProjectId, id: number, after: number) =>
    request("get", `${PROJECT}/check/jobs/{id}/output`, {
      params: { path: { project, id }, query: { after } },
    }),
  disk: (project: T.ProjectId) => request("get", `${PROJECT}/disk`, { params: { path: { project } } }),
  reclaim: (project: T.ProjectId, id: T.Reclaimable) =>
    request("delete", `${PROJECT}/disk/{id}`, { params: { path: { project, id } } }),
  remote: (project: T.ProjectId) => request("get", `${PROJECT}/remote`, { params: { path: { project } } }),
  exchange: (project: T.ProjectId, how: "sync" | "replay" | "push") =>
    request("post", `${PROJECT}/remote/${how}`, { params: { path: { project } } }),
  mergePreview: (task: TaskRef, query: MergePreviewQuery) =>
    request("get", `${TASK}/merge-preview`, { params: { path: taskPath(task), query } }),

  issues: async (project: T.ProjectId, query: QueryOf<`${typeof PROJECT}/issues`>) =>
    (await request("get", `${PROJECT}/issues`, { params: { path: { project }, query } })).issues,
  importIssue: (project: T.ProjectId, body: T.Import) =>
    request("post", `${PROJECT}/issues/import`, { params: { path: { project } }, body }),
  pullRequests: async (project: T.ProjectId, query: QueryOf<`${typeof PROJECT}/pull-requests`>) =>
    (await request("get", `${PROJECT}/pull-requests`, { params: { path: { project }, query } })).requests,
  importPullRequest: (project: T.ProjectId, body: T.Import) =>
    request("post", `${PROJECT}/pull-requests/import`, { params: { path: { project } }, body }),
  publication: (task: TaskRef) => request("get", `${TASK}/publication`, { params: { path: taskPath(task) } }),

  members: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/members`, { params: { path: { project } } })).members,
  addMember: (project: T.ProjectId, body: T.NewMember) =>
    request("post", `${PROJECT}/members`, { params: { path: { project } }, body }),
  editMember: (project: T.ProjectId, name: string, body: T.MemberEdit) =>
    request("patch", `${PROJECT}/members/{name}`, { params: { path: { project, name } }, body }),
  removeMember: (project: T.ProjectId, name: string) =>
    request("delete", `${PROJECT}/members/{name}`, { params: { path: { project, name } } }),
  addTeam: (project: T.ProjectId, body: T.NewTeam) =>
    request("post", `${PROJECT}/team`, { params: { path: { project } }, body }),
  actOnDesk: (project: T.ProjectId, name: string, body: T.DeskCommand) =>
    request("post", `${PROJECT}/members/{name}/actions`, { params: { path: { project, name } }, body }),
  deskLog: (project: T.ProjectId, name: string, query: LogQuery) =>
    request("get", `${PROJECT}/members/{name}/log`, { params: { path: { project, name }, query } }),
  prompts: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/prompts`, { params: { path: { project } } })).prompts,
  rules: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/rules`, { params: { path: { project } } })).rules,
  removeRule: (project: T.ProjectId, id: number) =>
    request("delete", `${PROJECT}/rules/{id}`, { params: { path: { project, id } } }),
  standingRules: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/standing-rules`, { params: { path: { project } } })).rules,
  addStandingRule: (project: T.ProjectId, body: T.NewStandingRule) =>
    request("post", `${PROJECT}/standing-rules`, { params: { path: { project } }, body }),
  removeStandingRule: (project: T.ProjectId, id: string) =>
    request("delete", `${PROJECT}/standing-rules/{id}`, { params: { path: { project, id } } }),
  usage: (project: T.ProjectId) => request("get", `${PROJECT}/usage`, { params: { path: { project } } }),

  spentBudgets: async (project: T.ProjectId, task?: T.TaskNumber) =>
    (await request("get", `${PROJECT}/budgets`, { params: { path: { project }, query: { task } } })).budgets,
  raiseBudgets: (project: T.ProjectId, body: T.RaiseBudget) =>
    request("post", `${PROJECT}/budgets`, { params: { path: { project } }, body }),

  goals: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/goals`, { params: { path: { project } } })).goals,
  ask: (project: T.ProjectId, body: T.NewGoal) =>
    request("post", `${PROJECT}/goals`, { params: { path: { project } }, body }),
  goalDiff: ({ project, id }: T.Goal) =>
    request("get", `${PROJECT}/goals/{id}/diff`, { params: { path: { project, id } } }),
  revertGoal: ({ project, id }: T.Goal) =>
    request("post", `${PROJECT}/goals/{id}/revert`, { params: { path: { project, id } } }),
  actOnGoal: ({ project, id }: T.Goal, body: T.GoalCommand) =>
    request("post", `${PROJECT}/goals/{id}/actions`, { params: { path: { project, id } }, body }),
  messages: async (project: T.ProjectId, query: MessageQuery) =>
    (await request("get", `${PROJECT}/messages`, { params: { path: { project }, query } })).messages,
  sendMessage: (project: T.ProjectId, body: T.NewMessage) =>
    request("post", `${PROJECT}/messages`, { params: { path: { project } }, body }),
  dismissQuestion: ({ project, id }: T.Message) =>
    request("delete", `${PROJECT}/questions/{id}`, { params: { path: { project, id } } }),

  board: (project: T.ProjectId, query: BoardQuery) =>
    request("get", `${PROJECT}/board`, { params: { path: { project }, query } }),
  outline: async (project: T.ProjectId, query: QueryOf<`${typeof PROJECT}/outline`>) =>
    (await request("get", `${PROJECT}/outline`, { params: { path: { project }, query } })).tasks,
  tasks: async (project: T.ProjectId, query: TaskQuery) =>
    (await request("get", `${PROJECT}/tasks`, { params: { path: { project }, query } })).tasks,
  addTask: (project: T.ProjectId, body: T.NewTask) =>
    request("post", `${PROJECT}/tasks`, { params: { path: { project } }, body }),
  search: async (project: T.ProjectId, q: string) =>
    (
      await request("get", `${PROJECT}/search`, {
        params: { path: { project }, query: { q, deleted: true } },
      })
    ).hits,
  exportBoard: (project: T.ProjectId) =>
    request("get", `${PROJECT}/export`, { params: { path: { project } } }),

  task: (task: TaskRef) => request("get", TASK, { params: { path: taskPath(task) } }),
  editTask: (task: TaskRef, body: T.TaskEdit) =>
    request("patch", TASK, { params: { path: taskPath(task) }, body }),
  act: (task: TaskRef, body: T.TaskCommand) =>
    request("post", `${TASK}/actions`, { params: { path: taskPath(task) }, body }),
  checkMove: (task: TaskRef, id: T.Column) =>
    request("get", `${TASK}/moves/{id}`, { params: { path: { ...taskPath(task), id } } }),
  approval: (task: TaskRef, query: QueryOf<`${typeof TASK}/approval`>) =>
    request("get", `${TASK}/approval`, { params: { path: taskPath(task), query } }),
  wait: (task: TaskRef) => request("get", `${TASK}/wait`, { params: { path: taskPath(task) } }),
  addSuccessor: (task: TaskRef, body: T.NewSuccessor) =>
    request("post", `${TASK}/successors`, { params: { path: taskPath(task) }, body }),
  addTargetFix: (task: TaskRef) =>
    request("post", `${TASK}/target-fix`, { params: { path: taskPath(task) } }),

  attempts: async (task: TaskRef) =>
    (await request("get", `${TASK}/attempts`, { params: { path: taskPath(task) } })).attempts,
  startAttempts: (task: TaskRef, body: T.NewAttempts) =>
    request("post", `${TASK}/attempts`, { params: { path: taskPath(task) }, body }),
  attemptsDiff: (task: TaskRef, query: T.AttemptPair) =>
    request("get", `${TASK}/attempts/diff`, { params: { path: taskPath(task), query } }),
  actOnAttempt: (task: TaskRef, id: number, body: T.AttemptCommand) =>
    request("post", `${TASK}/attempts/{id}/actions`, { params: { path: { ...taskPath(task), id } }, body }),

  jobs: async (task: TaskRef) =>
    (await request("get", `${TASK}/jobs`, { params: { path: taskPath(task) } })).jobs,
  jobOutput: (task: TaskRef, id: number, after: number) =>
    request("get", `${TASK}/jobs/{id}/output`, {
      params: { path: { ...taskPath(task), id }, query: { after } },
    }),
  evidence: (task: TaskRef) => request("get", `${TASK}/evidence`, { params: { path: taskPath(task) } }),
  experiment: (task: TaskRef, id: number) =>
    request("get", `${TASK}/experiments/{id}`, { params: { path: { ...taskPath(task), id } } }),
  waive: (task: TaskRef, id: string, reason: string) =>
    request("put", `${TASK}/waivers/{id}`, { params: { path: { ...taskPath(task), id } }, body: { reason } }),
  withdrawWaiver: (task: TaskRef, id: string) =>
    request("delete", `${TASK}/waivers/{id}`, { params: { path: { ...taskPath(task), id } } }),

  workflows: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/workflows`, { params: { path: { project } } })).workflows,
  taskWorkflows: async (task: TaskRef) =>
    (await request("get", `${TASK}/workflows`, { params: { path: taskPath(task) } })).workflows,
  waiveWorkflows: (task: TaskRef, reason: string) =>
    request("put", `${TASK}/workflows/waiver`, { params: { path: taskPath(task) }, body: { reason } }),
  findings: async (task: TaskRef) =>
    (await request("get", `${TASK}/findings`, { params: { path: taskPath(task) } })).findings,
  taskRuns: async (task: TaskRef) =>
    (await request("get", `${TASK}/runs`, { params: { path: taskPath(task) } })).runs,
  startRun: (task: TaskRef, body: T.NewRun) =>
    request("post", `${TASK}/runs`, { params: { path: taskPath(task) }, body }),
  runs: async (project: T.ProjectId) =>
    (await request("get", `${PROJECT}/runs`, { params: { path: { project } } })).runs,
  ledger: (project: T.ProjectId) => request("get", `${PROJECT}/ledger`, { params: { path: { project } } }),
  run: (run: RunRef) => request("get", RUN, { params: { path: runPath(run) } }),
  actOnRun: (run: RunRef, body: T.RunCommand) =>
    request("post", `${RUN}/actions`, { params: { path: runPath(run) }, body }),
  runReport: (run: RunRef) => request("get", `${RUN}/report`, { params: { path: runPath(run) } }),
  stepLog: (run: RunRef, key: string, query: LogQuery) =>
    request("get", `${RUN}/steps/{key}/log`, { params: { path: { ...runPath(run), key }, query } }),

  diffSummary: (task: TaskRef, query: DiffQuery) =>
    request("get", `${TASK}/diff/summary`, { params: { path: taskPath(task), query } }),
  diffPage: (task: TaskRef, query: QueryOf<`${typeof TASK}/diff/page`>) =>
    request("get", `${TASK}/diff/page`, { params: { path: taskPath(task), query } }),
  searchDiff: (task: TaskRef, query: QueryOf<`${typeof TASK}/diff/search`>, signal: AbortSignal) =>
    request("get", `${TASK}/diff/search`, { params: { path: taskPath(task), query }, signal }),
  aids: (task: TaskRef, revision: T.RevisionNumber, signal?: AbortSignal) =>
    request("get", `${TASK}/diff/aids`, { params: { path: taskPath(task), query: { revision } }, signal }),
  nameUses: (task: TaskRef, revision: T.RevisionNumber, name: string) =>
    request("get", `${TASK}/names`, { params: { path: taskPath(task), query: { revision, name } } }),
  addShown: (task: TaskRef, body: T.ShownHunks) =>
    request("post", `${TASK}/diff/shown`, { params: { path: taskPath(task) }, body }),
  conflict: (task: TaskRef, path: string) =>
    request("get", `${TASK}/conflict`, { params: { path: taskPath(task), query: { path } } }),
  revisions: async (task: TaskRef) =>
    (await request("get", `${TASK}/revisions`, { params: { path: taskPath(task) } })).revisions,
  blob: (task: TaskRef, id: T.ObjectId, escaped?: boolean) =>
    request("get", `${TASK}/blobs/{id}`, {
      params: { path: { ...taskPath(task), id }, query: { escaped } },
      parseAs: "blob",
    }),
  decide: (task: TaskRef, body: T.Decide) =>
    request("post", `${TASK}/decisions`, { params: { path: taskPath(task) }, body }),
  hunkOrigin: (task: TaskRef, id: T.HunkId) =>
    request("get", `${TASK}/hunks/{id}/origin`, { params: { path: { ...taskPath(task), id } } }),

  comment: (task: TaskRef, body: T.NewComment) =>
    request("post", `${TASK}/comments`, { params: { path: taskPath(task) }, body }),
  resolve: (task: TaskRef, id: T.CommentId, resolved: boolean) =>
    request("patch", `${TASK}/comments/{id}`, {
      params: { path: { ...taskPath(task), id } },
      body: { resolved },
    }),
  drafts: async (task: TaskRef) =>
    (await request("get", `${TASK}/drafts`, { params: { path: taskPath(task) } })).drafts,
  saveDraft: (task: TaskRef, body: T.SaveDraft) =>
    request("put", `${TASK}/drafts`, { params: { path: taskPath(task) }, body }),

  attach: (task: TaskRef, file: File) =>
    request("post", `${TASK}/attachments`, {
      params: { path: taskPath(task), query: { name: file.name } },
      body: file,
      bodySerializer: () => file,
      headers: { "Content-Type": "application/octet-stream" },
    }),
  attachment: (task: TaskRef, id: number) =>
    request("get", `${TASK}/attachments/{id}`, {
      params: { path: { ...taskPath(task), id } },
      parseAs: "blob",
    }),
  detach: (task: TaskRef, id: number) =>
    request("delete", `${TASK}/attachments/{id}`, { params: { path: { ...taskPath(task), id } } }),

  timeline: async (task: TaskRef) =>
    (await request("get", `${TASK}/timeline`, { params: { path: taskPath(task) } })).events,
  log: (task: TaskRef, query: LogQuery) =>
    request("get", `${TASK}/log`, { params: { path: taskPath(task), query } }),
};
