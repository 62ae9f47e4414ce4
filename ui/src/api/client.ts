import { json, send } from "./http";
import type * as T from "./types";

/** Enough to name a task. A `Task` or a `TaskDetail` is one. */
export type TaskRef = { project: T.ProjectId; id: T.TaskNumber };

export type RunRef = { project: T.ProjectId; id: T.RunId };

/** The person's name, wherever an actor, author or reviewer is named. */
export const PERSON = "user";

/** The actor of what nobody asked for, such as an approval that lapsed. */
export const SYSTEM = "muster";

/** Browsers refuse a request that outlives its page if the body is over 64 KiB. */
const KEEPALIVE_CHARACTERS = 10_000;

const segment = encodeURIComponent;
const projectPath = (project: T.ProjectId) => `/projects/${project}`;
const memberPath = (project: T.ProjectId, name: string) => `${projectPath(project)}/members/${segment(name)}`;
const taskPath = (task: TaskRef) => `${projectPath(task.project)}/tasks/${task.id}`;
const runPath = (run: RunRef) => `${projectPath(run.project)}/runs/${run.id}`;

/** A list comes wrapped in an object, under `field`. */
async function list<Item>(
  field: string,
  path: string,
  query?: { deleted?: true; q?: string } | T.MessageQuery,
): Promise<Item[]> {
  return (await json<Record<string, Item[]>>("GET", path, { query }))[field] ?? [];
}

/** The routes of docs/api.md. The event stream is read in events.ts. */
export const api = {
  status: () => json<T.EngineInfo>("GET", "/status"),
  shutdown: () => send("POST", "/shutdown"),
  attention: () => json<T.NeedsYou>("GET", "/attention"),

  agents: () => list<T.Agent>("agents", "/agents"),
  addAgent: (body: T.NewAgent) => json<T.Agent>("POST", "/agents", { body }),
  removeAgent: (name: string) => send("DELETE", `/agents/${segment(name)}`),
  installAgent: (name: string) => json<T.Agent>("POST", `/agents/${segment(name)}/install`),
  offer: (agent: string, model?: string) =>
    json<T.Offer>("GET", `/agents/${segment(agent)}/models`, { query: { model } }),
  doctor: () => json<T.Doctor>("GET", "/doctor"),
  sandbox: () => json<{ problem: T.Problem | null }>("GET", "/sandbox"),

  projects: () => list<T.Project>("projects", "/projects"),
  addProject: (body: T.NewProject) => json<T.Project>("POST", "/projects", { body }),
  locateProject: (path: string) => json<T.Project>("GET", "/projects/locate", { query: { path } }),
  relocateProject: (project: T.ProjectId, path: string) =>
    json<T.Project>("POST", `${projectPath(project)}/relocate`, { body: { path } }),
  removeProject: (project: T.ProjectId) => send("DELETE", projectPath(project)),
  openDemo: () => json<T.Project>("POST", "/demo"),
  branches: (project: T.ProjectId) => list<string>("branches", `${projectPath(project)}/branches`),

  settings: (project: T.ProjectId) => json<T.Settings>("GET", `${projectPath(project)}/settings`),
  saveSettings: (project: T.ProjectId, body: T.SaveSettings) =>
    json<T.Settings>("PUT", `${projectPath(project)}/settings`, { body }),
  trust: (project: T.ProjectId, commands: string) =>
    json<T.Settings>("POST", `${projectPath(project)}/trust`, { body: { commands } }),
  disk: (project: T.ProjectId) => json<T.DiskUse>("GET", `${projectPath(project)}/disk`),
  reclaim: (project: T.ProjectId, what: T.Reclaimable) =>
    json<T.DiskUse>("DELETE", `${projectPath(project)}/disk/${what}`),
  remote: (project: T.ProjectId) => json<T.Remote>("GET", `${projectPath(project)}/remote`),
  exchange: (project: T.ProjectId, how: "sync" | "push") =>
    json<T.Remote>("POST", `${projectPath(project)}/remote/${how}`),

  members: (project: T.ProjectId) => list<T.Member>("members", `${projectPath(project)}/members`),
  addMember: (project: T.ProjectId, body: T.NewMember) =>
    json<T.Member>("POST", `${projectPath(project)}/members`, { body }),
  editMember: (project: T.ProjectId, name: string, body: T.MemberEdit) =>
    json<T.Member>("PATCH", memberPath(project, name), { body }),
  removeMember: (project: T.ProjectId, name: string) => send("DELETE", memberPath(project, name)),
  addTeam: (project: T.ProjectId, body: T.NewTeam) =>
    json<{ members: T.Member[] }>("POST", `${projectPath(project)}/team`, { body }),
  actOnDesk: (project: T.ProjectId, name: string, body: T.DeskCommand) =>
    json<T.Member>("POST", `${memberPath(project, name)}/actions`, { body }),
  deskLog: (project: T.ProjectId, name: string, query: T.LogQuery) =>
    json<T.LogPage>("GET", `${memberPath(project, name)}/log`, { query }),
  prompts: (project: T.ProjectId) => list<T.PromptFile>("prompts", `${projectPath(project)}/prompts`),
  rules: (project: T.ProjectId) => list<T.PermissionRule>("rules", `${projectPath(project)}/rules`),
  removeRule: (project: T.ProjectId, id: number) => send("DELETE", `${projectPath(project)}/rules/${id}`),
  usage: (project: T.ProjectId) => json<T.UsageReport>("GET", `${projectPath(project)}/usage`),

  goals: (project: T.ProjectId) => list<T.Goal>("goals", `${projectPath(project)}/goals`),
  ask: (project: T.ProjectId, body: T.NewGoal) =>
    json<T.Goal>("POST", `${projectPath(project)}/goals`, { body }),
  actOnGoal: ({ project, id }: T.Goal, body: T.GoalCommand) =>
    json<T.Goal>("POST", `${projectPath(project)}/goals/${id}/actions`, { body }),
  messages: (project: T.ProjectId, query: T.MessageQuery) =>
    list<T.Message>("messages", `${projectPath(project)}/messages`, query),
  sendMessage: (project: T.ProjectId, body: T.NewMessage) =>
    json<T.Message>("POST", `${projectPath(project)}/messages`, { body }),
  dismissQuestion: ({ project, id }: T.Message) => send("DELETE", `${projectPath(project)}/questions/${id}`),

  tasks: (project: T.ProjectId) => list<T.Task>("tasks", `${projectPath(project)}/tasks`),
  deletedTasks: (project: T.ProjectId) =>
    list<T.Task>("tasks", `${projectPath(project)}/tasks`, { deleted: true }),
  addTask: (project: T.ProjectId, body: T.NewTask) =>
    json<T.Task>("POST", `${projectPath(project)}/tasks`, { body }),
  search: (project: T.ProjectId, q: string) =>
    list<T.SearchHit>("hits", `${projectPath(project)}/search`, { q }),
  exportBoard: (project: T.ProjectId) => json<unknown>("GET", `${projectPath(project)}/export`),

  task: (task: TaskRef) => json<T.TaskDetail>("GET", taskPath(task)),
  editTask: (task: TaskRef, body: T.TaskEdit) => json<T.Task>("PATCH", taskPath(task), { body }),
  act: (task: TaskRef, body: T.TaskCommand) => json<T.Task>("POST", `${taskPath(task)}/actions`, { body }),
  wait: (task: TaskRef) => json<T.Task>("GET", `${taskPath(task)}/wait`),
  addSuccessor: (task: TaskRef, body: T.NewSuccessor) =>
    json<T.Task>("POST", `${taskPath(task)}/successors`, { body }),

  jobs: (task: TaskRef) => list<T.Job>("jobs", `${taskPath(task)}/jobs`),
  jobOutput: (task: TaskRef, job: number, after: number) =>
    json<T.JobOutput>("GET", `${taskPath(task)}/jobs/${job}/output`, { query: { after } }),
  waive: (task: TaskRef, finding: string, reason: string) =>
    json<T.Audit>("PUT", `${taskPath(task)}/waivers/${segment(finding)}`, { body: { reason } }),
  withdrawWaiver: (task: TaskRef, finding: string) =>
    json<T.Audit>("DELETE", `${taskPath(task)}/waivers/${segment(finding)}`),

  workflows: (project: T.ProjectId) => list<T.WorkflowInfo>("workflows", `${projectPath(project)}/workflows`),
  taskWorkflows: (task: TaskRef) => list<T.WorkflowInfo>("workflows", `${taskPath(task)}/workflows`),
  waiveWorkflows: (task: TaskRef, reason: string) =>
    send("PUT", `${taskPath(task)}/workflows/waiver`, { body: { reason } }),
  findings: (task: TaskRef) => list<T.PlacedFinding>("findings", `${taskPath(task)}/findings`),
  taskRuns: (task: TaskRef) => list<T.RunSummary>("runs", `${taskPath(task)}/runs`),
  startRun: (task: TaskRef, body: T.NewRun) =>
    json<T.WorkflowRun>("POST", `${taskPath(task)}/runs`, { body }),
  runs: (project: T.ProjectId) => list<T.RunSummary>("runs", `${projectPath(project)}/runs`),
  ledger: (project: T.ProjectId) => json<{ markdown: string }>("GET", `${projectPath(project)}/ledger`),
  run: (run: RunRef) => json<T.WorkflowRun>("GET", runPath(run)),
  actOnRun: (run: RunRef, body: T.RunCommand) =>
    json<T.WorkflowRun>("POST", `${runPath(run)}/actions`, { body }),
  runReport: (run: RunRef) => json<{ markdown: string }>("GET", `${runPath(run)}/report`),
  stepLog: (run: RunRef, step: string, query: T.LogQuery) =>
    json<T.LogPage>("GET", `${runPath(run)}/steps/${segment(step)}/log`, { query }),

  diff: (task: TaskRef, query: T.DiffQuery = {}) => json<T.Diff>("GET", `${taskPath(task)}/diff`, { query }),
  revisions: (task: TaskRef) => list<T.Revision>("revisions", `${taskPath(task)}/revisions`),
  blob: async (task: TaskRef, id: T.ObjectId) => (await send("GET", `${taskPath(task)}/blobs/${id}`)).blob(),
  decide: (task: TaskRef, body: T.Decide) => json<T.Counts>("POST", `${taskPath(task)}/decisions`, { body }),
  hunkOrigin: (task: TaskRef, hunk: T.HunkId) =>
    json<T.HunkOrigin>("GET", `${taskPath(task)}/hunks/${hunk}/origin`),

  comment: (task: TaskRef, body: T.NewComment) =>
    json<T.Comment>("POST", `${taskPath(task)}/comments`, { body }),
  resolve: (task: TaskRef, comment: T.CommentId, resolved: boolean) =>
    json<T.Comment>("PATCH", `${taskPath(task)}/comments/${comment}`, { body: { resolved } }),
  drafts: (task: TaskRef) => list<T.Draft>("drafts", `${taskPath(task)}/drafts`),
  saveDraft: (task: TaskRef, body: T.Draft) =>
    send("PUT", `${taskPath(task)}/drafts`, { body, keepalive: body.text.length < KEEPALIVE_CHARACTERS }),

  attach: (task: TaskRef, file: File) =>
    json<T.Attachment>("POST", `${taskPath(task)}/attachments`, { query: { name: file.name }, body: file }),
  attachment: async (task: TaskRef, id: number) =>
    (await send("GET", `${taskPath(task)}/attachments/${id}`)).blob(),
  detach: (task: TaskRef, id: number) => send("DELETE", `${taskPath(task)}/attachments/${id}`),

  timeline: (task: TaskRef) => list<T.Event>("events", `${taskPath(task)}/timeline`),
  log: (task: TaskRef, query: T.LogQuery) => json<T.LogPage>("GET", `${taskPath(task)}/log`, { query }),
};
