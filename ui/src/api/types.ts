// Generated from src-tauri/crates/api. Do not edit.

export type Action = "start" | "complete" | "reopen" | "requestReview" | "requestChanges" | "approve" | "merge" | "close" | "delete" | "restore";

export type Agent = { name: string,
/**
 * For people: "Claude Code".
 */
title: string, command: Array<string>, preset: boolean,
/**
 * The demo's agent: a script, with no model.
 */
scripted: boolean, installed: boolean,
/**
 * Shell commands, for presets.
 */
installCommand: string | null, signInCommand: string | null,
/**
 * Whether it runs in the sandbox, where there is one.
 */
sandbox: boolean,
/**
 * Where an added agent keeps its own state.
 */
writable: Array<string>, };

export type AgentHealth = {
/**
 * `null` if it opened a session. Some agents find that they are signed out only at their first prompt.
 */
problem: Problem | null, name: string,
/**
 * For people: "Claude Code".
 */
title: string, command: Array<string>, preset: boolean,
/**
 * The demo's agent: a script, with no model.
 */
scripted: boolean, installed: boolean,
/**
 * Shell commands, for presets.
 */
installCommand: string | null, signInCommand: string | null,
/**
 * Whether it runs in the sandbox, where there is one.
 */
sandbox: boolean,
/**
 * Where an added agent keeps its own state.
 */
writable: Array<string>, };

/**
 * A file for a task's agent, which gets it with its next prompt.
 */
export type Attachment = { id: number, name: string,
/**
 * Guessed from the name.
 */
mimeType: string, size: number,
/**
 * On the engine's machine.
 */
path: string,
/**
 * The message that it was sent with; `null` if it is the task's own.
 */
comment: CommentId | null, };

/**
 * Why a task needs the person.
 */
export type Attention = "permission" | "agent" | "plan" | "workflow" | "review" | "merge";

export type Audit = { revision: RevisionNumber,
/**
 * Failures first. Waived ones are listed too.
 */
findings: Array<Finding>, failures: number, warnings: number, };

/**
 * Of the findings that are not waived.
 */
export type AuditCounts = { failures: number, warnings: number, };

/**
 * Each warns at 80%, and stops agents at 100%.
 */
export type Budget = { task_dollars: Dollars | null, task_turns: number | null, day_dollars: Dollars | null, day_turns: number | null, };

/**
 * One run of changed lines. Ranges are as in the header of `git diff -U0`. Texts keep their line
 * ends, and bytes that are not UTF-8 show as U+FFFD.
 */
export type ChangedLines = { oldStart: number, oldLines: number, newStart: number, newLines: number, removed: string, added: string,
/**
 * Up to three lines of the new text on each side. They may belong to a neighbouring hunk.
 */
contextBefore: string, contextAfter: string,
/**
 * The nearest line above that opens a definition.
 */
heading: string | null, };

/**
 * The newest run of the project's checks on a task.
 */
export type Checks = { state: JobState, revision: RevisionNumber, tree: ObjectId,
/**
 * The files have changed since, so it says nothing about them.
 */
stale: boolean,
/**
 * Why they failed or could not run.
 */
problem: Problem | null, };

export type Choice = "retry" | "redesign" | "research" | "override" | "abandon";

/**
 * A fault, as an agent reports it.
 */
export type Claim = {
/**
 * critical: a security hole, data loss or a crash. high: wrong behaviour, a race, a leak or a serious slowdown
 */
severity: FindingSeverity,
/**
 * A word or two, such as correctness or security
 */
category: string,
/**
 * From the repository's root
 */
file: string,
/**
 * In the file as it is now; left out for the file as a whole
 */
line: number | null,
/**
 * What is wrong, in one sentence
 */
issue: string,
/**
 * What harm comes of it, and when
 */
why: string,
/**
 * The smallest change that mends it
 */
fix: string,
/**
 * From 0 to 1
 */
confidence: Share,
/**
 * Of the fix. low: inside one function. medium: inside a module. high: changes a public interface or crosses modules
 */
impact: Impact, repro: Repro | null, };

export type Column = "todo" | "inProgress" | "completed" | "review" | "needsFix" | "approved";

export type Comment = { id: CommentId, kind: CommentKind, author: string,
/**
 * Markdown.
 */
text: string,
/**
 * The first comment of its thread. A reply has that one's place and state.
 */
replyTo: CommentId | null,
/**
 * Where the code is now. `line` is null once the code is gone, and `file` once the file is.
 */
file: string | null, line: number | null, endLine: number | null, side: Side,
/**
 * Where it was made.
 */
original: OriginalPlace | null, revision: RevisionNumber | null, resolved: boolean, createdAt: number, };

export type CommentId = number;

export type CommentKind = "comment" | "result" | "question" | "plan" | "followUp" | "changesRequested" | "approved";

/**
 * The fields have the file's own names, in JSON too.
 */
export type Config = { target: string | null, worktree: WorktreeConfig, run: { [key in string]: string },
/**
 * They run in this order.
 */
checks: { [key in string]: string }, review: ReviewConfig, merge: MergeConfig, limits: Limits, budget: Budget, sandbox: SandboxConfig, workflow: WorkflowConfig, };

/**
 * Files that would conflict if both were merged.
 */
export type Conflict = {
/**
 * Another open task; `null` for the target itself.
 */
task: TaskNumber | null, files: Array<string>, };

/**
 * How to reach the engine as the person.
 */
export type Connection = { url: string, token: string, };

/**
 * How full a conversation is, in tokens.
 */
export type Context = { used: number, size: number, };

/**
 * The size of a diff, and how far its review has come.
 */
export type Counts = { files: number, additions: number, deletions: number, total: number, pending: number, accepted: number, rejected: number,
/**
 * Hunks that the person has not decided, whatever agents have.
 */
unread: number, };

export type Decide = { decision: Decision,
/**
 * Ids, or unambiguous prefixes of them.
 */
hunks?: Array<HunkId>,
/**
 * Adds hunks by kind, but only those that the caller has been shown.
 */
group?: HunkGroup,
/**
 * Without one, a hunk that the caller rejects again keeps its reason. Empty text clears it.
 */
reason?: string,
/**
 * For one hunk: decides these lines, and the others the opposite way.
 */
lines?: LineNumbers,
/**
 * The one that `lines` are counted in; by default the last that the caller was shown.
 */
revision?: RevisionNumber,
/**
 * Rejects back to the base, not to the version that was accepted before.
 */
entirely?: boolean, };

export type Decision = "pending" | "accepted" | "rejected";

export type DeskCommand = { "action": "start" } | { "action": "stop" } | { "action": "answerPermission", id: number, allow: boolean, always?: boolean, };

export type Diff = { revision: RevisionNumber, base: ObjectId, tree: ObjectId,
/**
 * The revision on the old side, when that is not the base.
 */
from: RevisionNumber | null,
/**
 * The old side would not rebase cleanly, so the target's own changes are in this diff too.
 */
includesUpstream: boolean,
/**
 * The revision of the caller's last verdict, as applied.
 */
lastReview: RevisionNumber | null,
/**
 * Always of the task's whole diff.
 */
counts: Counts, warnings: Array<Warning>,
/**
 * The audit of `revision` against its base, whatever the old side is.
 */
findings: Array<Finding>, files: Array<DiffFile>, };

export type DiffFile = { path: string, oldPath: string | null, status: FileStatus,
/**
 * The two sides' blobs, where they are files.
 */
oldBlob: ObjectId | null, newBlob: ObjectId | null, newLineCount: number,
/**
 * Binary, or too large to show by line.
 */
binary: boolean, generated: boolean, protected: boolean, hunks: Array<Hunk>, };

/**
 * With no field set: the task's diff, from its base to the worktree as it is now.
 */
export type DiffQuery = {
/**
 * From the caller's last verdict, as applied. With no verdict yet, the whole diff.
 */
sinceReview?: boolean,
/**
 * From this revision, not the base.
 */
from?: RevisionNumber,
/**
 * To this revision, not the worktree.
 */
to?: RevisionNumber,
/**
 * Only this file, or those in this folder.
 */
path?: string,
/**
 * Its lines will not be shown, so the caller is not taken to have read them.
 */
glance?: boolean, };

/**
 * In bytes.
 */
export type DiskUse = { worktrees: number,
/**
 * The warm worktrees of checks and merges.
 */
checks: number, trash: number, };

export type Doctor = {
/**
 * Why there is no sandbox, if there is none.
 */
sandbox: Problem | null, git: Problem | null, agents: Array<AgentHealth>, };

/**
 * More than nothing.
 */
export type Dollars = number;

/**
 * Unsent text, under a key of the client's choosing. Saving empty text removes it.
 */
export type Draft = { key: string, text: string, };

export type EngineInfo = { version: string, pid: number, url: string, };

export type Event = { seq: number, project: ProjectId | null, task: TaskNumber | null, actor: string, at: number, what: Happening, };

/**
 * The strongest is the least.
 */
export type Evidence = "reproduced" | "located" | "claimed";

/**
 * The body of every response that is not a success.
 */
export type Failure = { error: Problem, };

export type FileStatus = "added" | "deleted" | "modified" | "renamed" | "swapped";

export type Finding = {
/**
 * Identical lines of one file share it, and so share a waiver.
 */
id: string, rule: Rule, severity: Severity,
/**
 * `null` if it is about the change as a whole.
 */
file: string | null,
/**
 * In the new text; `null` if it is about the whole file.
 */
line: number | null, message: string,
/**
 * False for a marker of a conflict that Muster put in the worktree.
 */
waivable: boolean,
/**
 * The person's reason for letting it pass.
 */
waiver: string | null, };

/**
 * The gravest is the least.
 */
export type FindingSeverity = "critical" | "high" | "medium" | "low";

export type FindingState = "open" | "blocked" | "fixed" | "noted" | "dropped" | "dismissed" | "overridden";

export type Goal = { id: GoalId, project: ProjectId, text: string, state: GoalState,
/**
 * Whether the person wants to see the plan before it starts.
 */
planOnly: boolean,
/**
 * Without the deleted.
 */
tasks: Array<TaskNumber>,
/**
 * The lead's latest message to the person about it: its plan, and in the end its report.
 */
report: string | null, createdAt: number, };

export type GoalCommand = { "action": "start" } | { "action": "stop" };

export type GoalId = number;

export type GoalState = "planning" | "proposed" | "started" | "stopped" | "done";

/**
 * Stops the task's agent, and sets another to work on the same files.
 */
export type HandOver = {
/**
 * A member; or name an `agent`.
 */
owner?: string,
/**
 * For the newcomer.
 */
message?: string, agent?: string, model?: string, effort?: string, permissions?: Permissions,
/**
 * The person approves the agent's plan before it may edit.
 */
planFirst?: boolean, };

/**
 * These are stored as JSON, so a variant or a field is never renamed or removed.
 */
export type Happening = { "kind": "projectAdded" } | { "kind": "projectsChanged" } | { "kind": "agentsChanged" } | { "kind": "membersChanged" } | { "kind": "rulesChanged" } | { "kind": "messagesChanged" } | { "kind": "goalsChanged" } | { "kind": "settingsChanged" } | { "kind": "created" } | { "kind": "edited" } | { "kind": "started", agent: string | null, } | { "kind": "completed", revision: RevisionNumber, } | { "kind": "reopened" } | { "kind": "reviewRequested", reviewers: Array<string>, } | { "kind": "reviewStarted" } | { "kind": "changesRequested", revision: RevisionNumber, takenOut: number, } | { "kind": "approved", revision: RevisionNumber, last: boolean, takenOut: number, unread: number, } | { "kind": "approvalLapsed" } | { "kind": "merged", commit: ObjectId, target: string, } | { "kind": "partlyMerged", commit: ObjectId, target: string, } | { "kind": "mergeQueued",
/**
 * The person's reason for merging without the checks, the hooks and the audit.
 */
overridden: string | null, } | { "kind": "mergeCancelled" } | { "kind": "mergeRefused", message: string, } | { "kind": "proposed", url: string, revision: RevisionNumber, } | { "kind": "updated", target: string, conflicts: Array<string>, } | { "kind": "checksEnded", revision: RevisionNumber, failure: string | null, } | { "kind": "waived", finding: string, reason: string | null, } | { "kind": "closed" } | { "kind": "deleted" } | { "kind": "restored" } | { "kind": "revisionTaken", revision: RevisionNumber, } | { "kind": "revisionRestored", revision: RevisionNumber, } | { "kind": "decided", decision: Decision, hunks: number, files: Array<string>, reason: string | null, } | { "kind": "undone", what: string, } | { "kind": "redone", what: string, } | { "kind": "commented", comment: CommentId, } | { "kind": "threadResolved", comment: CommentId, resolved: boolean, } | { "kind": "workflowStarted", run: RunId, workflow: string, } | { "kind": "workflowEnded", run: RunId, workflow: string, outcome: RunOutcome, reason: string, } | { "kind": "turnStarted", turn: number, } | { "kind": "turnEnded", turn: number, } | { "kind": "agentStopped" } | { "kind": "rateLimited", message: string, } | { "kind": "budgetWarning", message: string, } | { "kind": "planApproved" } | { "kind": "handedOver", agent: string, } | { "kind": "attached", name: string, } | { "kind": "agentFailed", message: string, } | { "kind": "permissionAnswered", title: string, allowed: boolean, } | { "kind": "notice", message: string, };

export type Hunk = { id: HunkId, kind: HunkKind,
/**
 * What a whole-file hunk does: "New file", "Renamed from a.rs".
 */
label: string | null, whitespaceOnly: boolean,
/**
 * False in a diff between revisions, for a change that is not a hunk of the task's diff as
 * shown. Where it is true, `id` is that hunk's, and several changes may share it.
 */
decidable: boolean,
/**
 * Whether single lines of it can be decided.
 */
divisible: boolean, decision: Decision,
/**
 * Whose decision counts. Only `user` means that the person has read it.
 */
decidedBy: string | null, decidedIn: RevisionNumber | null, reason: string | null,
/**
 * When only these lines are rejected, and the rest accepted.
 */
rejectedLines: LineNumbers | null,
/**
 * It was rejected and taken out, and is back.
 */
returned: boolean,
/**
 * Set when this hunk is an edit of one that the person accepted. Read this, not the hunk's lines.
 */
sinceAccepted: SinceAccepted | null, oldStart: number, oldLines: number, newStart: number, newLines: number, removed: string, added: string,
/**
 * Up to three lines of the new text on each side. They may belong to a neighbouring hunk.
 */
contextBefore: string, contextAfter: string,
/**
 * The nearest line above that opens a definition.
 */
heading: string | null, };

export type HunkGroup = { "kind": "file", path: string, } | { "kind": "rest" } | { "kind": "whitespace" };

/**
 * A digest of a hunk's [`Edit`](crate::edit::Edit).
 */
export type HunkId = string;

export type HunkKind = "lines" | "file";

/**
 * Where a hunk came from.
 */
export type HunkOrigin = { revision: RevisionNumber, author: string,
/**
 * `null` if no agent's turn wrote it.
 */
turn: number | null, };

export type Impact = "low" | "medium" | "high";

export type InnerPath = string;

export type Job = { id: number, kind: JobKind, place: Place, name: string, command: string, state: JobState,
/**
 * How it ended, when there is more to say than its state: "exit code 101".
 */
detail: string | null,
/**
 * The tree that the result is for.
 */
tree: ObjectId | null,
/**
 * For a running `[run]` command, the address to open, if it has one.
 */
url: string | null, startedAt: number, endedAt: number | null, };

export type JobKind = "setup" | "teardown" | "check" | "hook" | "repro" | "run";

/**
 * The end of a job's output, without terminal codes. Offsets are bytes of all that it has printed.
 */
export type JobOutput = { text: string,
/**
 * More than was asked for, if the bytes between are no longer kept.
 */
start: number, end: number, };

export type JobState = "queued" | "running" | "passed" | "failed" | "stopped" | "untrusted";

export type Limits = {
/**
 * One that waits for the person's permission doesn't count.
 */
agents_at_once: number,
/**
 * For each check, commit hook and setup command.
 */
check_seconds: number, checks_at_once: number,
/**
 * How often in a row failed checks wake the owner.
 */
fix_attempts: number,
/**
 * An agent that sends nothing for this long is put before the person.
 */
silence_seconds: number, };

/**
 * Changed lines, by the numbers shown beside them: the old side's for removed, the new side's for added.
 */
export type LineNumbers = { removed: Array<number>, added: Array<number>, };

export type LiveStep = { key: string,
/**
 * Its requests for permission are in the task's `run` too.
 */
run: Run, };

export type LogEntry = { "kind": "prompt", agent: string, text: string, } | { "kind": "message", text: string, } | { "kind": "thought", text: string, } | { "kind": "plan", steps: Array<PlanStep>, } | { "kind": "tool", call: ToolCall, } | { "kind": "permission", title: string, detail: string | null, allowed: boolean, } | { "kind": "notice", text: string, } | { "kind": "end", stopped: boolean, problem: Problem | null, };

export type LogLine = { at: number, turn: number, entry: LogEntry, };

export type LogPage = { lines: Array<LogLine>, start: number, end: number,
/**
 * The log's length: there is more to read while `end` is less.
 */
size: number, };

/**
 * Offsets are bytes into the log. With no field set: the last page.
 */
export type LogQuery = {
/**
 * The page that starts here.
 */
after?: number,
/**
 * The page that ends here.
 */
before?: number,
/**
 * The page that starts with this turn's prompt.
 */
turn?: number,
/**
 * This reviewer's log of the task, and not its owner's.
 */
reviewer?: string, };

export type Member = { name: string, agent: string, model: string | null, effort: string | null, role: Role, rubric: string | null,
/**
 * Added to every prompt that begins a conversation.
 */
instructions: string | null, permissions: Permissions,
/**
 * How many tasks it works on or reviews at once.
 */
maxTasks: number,
/**
 * Whether it is one of the board's reviewers.
 */
reviews: boolean,
/**
 * Its desk, where it reads messages that are about no task of its own. The lead plans there.
 */
run: Run, };

/**
 * Absent fields stay as they are, and empty text clears one. A turn that is under way is not affected.
 */
export type MemberEdit = { agent?: string, model?: string, effort?: string, role?: Role, rubric?: string, instructions?: string, permissions?: Permissions, maxTasks?: number,
/**
 * Follows the role unless it is given.
 */
reviews?: boolean, };

export type MergeConfig = { method: MergeMethod, };

export type MergeMethod = "squash" | "merge" | "pull-request";

export type MergeOptions = {
/**
 * The task's title by default.
 */
message?: string,
/**
 * The project's by default, or `pull-request` once the task has one.
 */
method?: MergeMethod,
/**
 * A reason to merge without the checks, the commit hooks and the audit. Conflict markers still stop it.
 */
override?: string,
/**
 * Lands the hunks that the person has accepted, and leaves the rest in the task. It needs no approval.
 */
acceptedOnly?: boolean,
/**
 * Answers once the task is in the queue. A refusal from there on is the task's `mergeProblem`.
 */
noWait?: boolean, };

/**
 * A task's place in the merge queue.
 */
export type Merging = {
/**
 * It has reached the head of the queue.
 */
running: boolean, method: MergeMethod, acceptedOnly: boolean, };

export type Message = { id: MessageId, project: ProjectId,
/**
 * A member, `user` for the person, or `muster`.
 */
from: string, to: string,
/**
 * Markdown, in which `#12` names a task and `@dev` a member.
 */
text: string, task: TaskNumber | null, goal: GoalId | null, replyTo: MessageId | null,
/**
 * It asks something, and has been neither answered nor dismissed.
 */
openQuestion: boolean, createdAt: number, };

export type MessageId = number;

/**
 * With no field set: the last 200, oldest first.
 */
export type MessageQuery = { before?: MessageId, };

/**
 * A model, or a level of effort.
 */
export type Model = { id: string, name: string,
/**
 * What the agent uses when a task names none.
 */
default: boolean, };

/**
 * All that waits for the person, from every project.
 */
export type NeedsYou = {
/**
 * The longest wait first.
 */
tasks: Array<Task>, questions: Array<Message>,
/**
 * Plans that wait to be started.
 */
goals: Array<Goal>,
/**
 * Members whose desk asks for permission, has failed or is silent.
 */
desks: Array<ProjectMember>, };

export type NewAgent = { name: string, command: Array<string>, noSandbox?: boolean,
/**
 * Absolute paths.
 */
writable?: Array<string>, };

export type NewComment = { text: string, file?: string, line?: number, endLine?: number, side?: Side,
/**
 * The revision that the line numbers are of; by default the worktree as it is now.
 */
revision?: RevisionNumber, replyTo?: CommentId, };

export type NewGoal = { text: string, planOnly?: boolean, };

export type NewMember = { name: string, agent?: string, model?: string, effort?: string, role?: Role, rubric?: string, instructions?: string, permissions?: Permissions, maxTasks?: number,
/**
 * Follows the role unless it is given.
 */
reviews?: boolean, };

export type NewMessage = {
/**
 * By default whoever is replied to, else the first `@member` in the text, else the lead.
 */
to?: string, text: string, task?: TaskNumber, replyTo?: MessageId,
/**
 * By default an agent's message is a question if it has a question mark.
 */
question?: boolean, };

export type NewProject = {
/**
 * An absolute path, anywhere inside the repository.
 */
path: string, trust?: boolean, };

export type NewRun = { workflow: string,
/**
 * For every role. Otherwise each has its own from `[workflow.roles]`, the task's, or the team's.
 */
agent?: string, model?: string, effort?: string, permissions?: Permissions,
/**
 * For `code-production`: the task is a bug in production.
 */
hotfix?: boolean,
/**
 * For `fresh-eyes`.
 */
wholeProject?: boolean,
/**
 * For `iterative-review`, in place of the project's settings.
 */
maxIterations?: number, confidenceThreshold?: Share, fixImpactLimit?: Impact, };

/**
 * A new task that comes of a merged one, with that one's target, owner and agent.
 */
export type NewSuccessor = {
/**
 * It begins completed, with a diff that takes the merge back.
 */
revert?: boolean, title?: string, description?: string, };

export type NewTask = { title: string, description?: string, owner?: string, blockedBy?: Array<TaskNumber>, target?: string,
/**
 * A branch or commit to review. The task begins completed.
 */
from?: string,
/**
 * Starts it as soon as its blockers have ended and its owner is free.
 */
start?: boolean, labels?: Array<string>,
/**
 * Asking again with the same key returns the task that was made the first time.
 */
key?: string, agent?: string, model?: string, effort?: string, permissions?: Permissions,
/**
 * The person approves the agent's plan before it may edit.
 */
planFirst?: boolean, };

/**
 * Adds several members at once. A name that is taken is left as it is, and so is a lead.
 */
export type NewTeam = { "kind": "solo", agent: string, } | { "kind": "trio", agent: string, } | { "kind": "crossReview", agent: string, reviewerAgent: string, } | { "kind": "copy", from: ProjectId, };

/**
 * A SHA-1 object name. It is always 40 hex digits, so git can never read it as an option.
 */
export type ObjectId = string;

/**
 * What an agent lets one choose. The levels of effort may depend on the model.
 */
export type Offer = { models: Array<Model>, efforts: Array<Model>, };

export type Open = {
/**
 * A terminal, not the editor.
 */
terminal?: boolean, file?: string, line?: number, };

export type OriginalPlace = { file: string, line: number | null, endLine: number | null, code: string | null, };

export type OuterPath = string;

export type Pattern = string;

/**
 * An agent's request to use a tool.
 */
export type Permission = { id: number,
/**
 * Who asks.
 */
member: string, title: string,
/**
 * The command, path or input that it would act on.
 */
detail: string | null,
/**
 * What answering "always" would allow from then on.
 */
rule: string, };

/**
 * A request that is allowed without asking, for one member or agent in one project. It must match exactly.
 */
export type PermissionRule = { id: number, member: string, rule: string, };

/**
 * What an agent may do without asking. The board's tools never ask.
 */
export type Permissions = "ask" | "edits" | "all";

export type Perspective = { number: number,
/**
 * What you looked at from it, and what you saw
 */
note: string,
/**
 * The perspective itself, which Muster fills in.
 */
title: string, };

/**
 * Where a job runs. Checks never run in the task's own worktree, so what they write stays out of its diff.
 */
export type Place = "worktree" | "checks" | "merge";

/**
 * A finding, and where its code is in the worktree now.
 */
export type PlacedFinding = { run: RunId, workflow: string, finding: WorkflowFinding,
/**
 * `null` once the file, or the line, has gone.
 */
file: string | null, line: number | null, };

/**
 * How far "plan first" has come. Until the plan is approved, the agent can't edit.
 */
export type PlanState = "asked" | "proposed" | "approved";

export type PlanStep = { text: string, status: Progress, };

export type PortName = string;

export type Problem = { code: string, message: string,
/**
 * What to do next.
 */
hint: string, };

export type Progress = "pending" | "inProgress" | "completed" | "failed";

export type Project = { id: ProjectId, name: string, path: string,
/**
 * The branch that tasks merge into unless they name another.
 */
target: string,
/**
 * The sample repository, whose agent is scripted and uses no model.
 */
demo: boolean, };

export type ProjectId = number;

export type ProjectMember = { project: ProjectId, name: string, agent: string, model: string | null, effort: string | null, role: Role, rubric: string | null,
/**
 * Added to every prompt that begins a conversation.
 */
instructions: string | null, permissions: Permissions,
/**
 * How many tasks it works on or reviews at once.
 */
maxTasks: number,
/**
 * Whether it is one of the board's reviewers.
 */
reviews: boolean,
/**
 * Its desk, where it reads messages that are about no task of its own. The lead plans there.
 */
run: Run, };

/**
 * One of the texts that begin an agent's conversation.
 */
export type PromptFile = { name: string, text: string,
/**
 * Where the project's own version is, or would be, from the repository's root.
 */
path: string, overridden: boolean, };

export type PullRequest = {
/**
 * Always `http` or `https`.
 */
url: string,
/**
 * The revision that it holds.
 */
revision: RevisionNumber, };

/**
 * One message of the event stream. Only events are stored, so only they can be resumed.
 */
export type Push = { "type": "hello", seq: number, } | { "type": "event", event: Event, } | { "type": "run", project: ProjectId, task: TaskNumber, } | { "type": "log", project: ProjectId, task: TaskNumber, } | { "type": "job", project: ProjectId, task: TaskNumber, } | { "type": "deskLog", project: ProjectId, } | { "type": "desk", project: ProjectId, } | { "type": "project", project: ProjectId, } | { "type": "worktree", project: ProjectId, task: TaskNumber, };

/**
 * What can be removed to free disk space.
 */
export type Reclaimable = "checks" | "trash";

/**
 * How a branch stood to its remote when that was last fetched.
 */
export type Remote = { branch: string,
/**
 * The remote's name; `null` if the repository has none for this branch.
 */
remote: string | null,
/**
 * Whether the remote is known to have the branch.
 */
published: boolean, ahead: number, behind: number, };

/**
 * A test that fails because of the fault, and passes once it is mended.
 */
export type Repro = {
/**
 * Where to put the test, from the repository's root
 */
file: string | null,
/**
 * That file's whole text
 */
test: string | null,
/**
 * A shell command that runs it, from the repository's root
 */
command: string, };

export type Requirement = "missing" | "waivable" | "passed" | "waived" | "exempt";

export type Resolve = { resolved: boolean, };

export type ReviewConfig = { protected: Array<Pattern>,
/**
 * Sends a completed task to its reviewers once its checks have run.
 */
auto_request: boolean, auto_merge: boolean, };

export type ReviewState = "none" | "review" | "needsFix" | "approved";

/**
 * An agent that Muster has started, or will start, to review a task in this round.
 */
export type ReviewerRun = { name: string, run: Run, };

export type Revision = { number: RevisionNumber, base: ObjectId, tree: ObjectId, author: string,
/**
 * The agent's turn in which it was taken.
 */
turn: number | null, createdAt: number, };

/**
 * A revision's number within its task, from 1.
 */
export type RevisionNumber = number;

export type Role = "lead" | "developer" | "reviewer";

export type RoleConfig = { agent: string | null, model: string | null, effort: string | null, };

/**
 * The names are part of a finding's id, which waivers are stored under.
 */
export type Rule = "secret" | "sensitiveFile" | "conflictMarker" | "hiddenCharacter" | "symlinkEscape" | "dependencySource" | "installHook" | "massDeletion" | "promptInjection" | "reformatting" | "testDeleted" | "testSkipped" | "settingsChanged" | "junkFile" | "largeAddition" | "untested";

/**
 * What an agent is doing.
 */
export type Run = { state: RunState,
/**
 * The running tool call's title.
 */
activity: string | null,
/**
 * Why it failed or has to wait, or its last words if it left the work unfinished.
 */
problem: Problem | null, permissions: Array<Permission>,
/**
 * While it is queued behind a rate limit: when it goes on by itself. `start` doesn't wait.
 */
resumeAt: number | null,
/**
 * Set once it has sent nothing for `limits.silence_seconds`.
 */
silentSince: number | null,
/**
 * `null` unless its process is running.
 */
sandboxed: boolean | null, };

export type RunCommand = { "action": "stop" } | { "action": "resume" } | { "action": "answer" } & RunDecision | { "action": "dismiss", finding: number, reason?: string, } | { "action": "undismiss", finding: number, } | { "action": "file", finding: number, };

/**
 * The person's answer to a question.
 */
export type RunDecision = { choice: Choice,
/**
 * With a retry, the next agent is told it.
 */
reason?: string, };

export type RunDocument = { name: string, text: string, };

/**
 * As much of a run as a card shows.
 */
export type RunGlance = { id: RunId, workflow: string,
/**
 * `null` while it runs.
 */
outcome: RunOutcome | null,
/**
 * Why it stopped.
 */
reason: string | null, rounds: number, stage: string | null,
/**
 * It is blocked on a question.
 */
asks: boolean,
/**
 * How many findings stand.
 */
open: number, found: Tally,
/**
 * The files that it ended on, which for a pass are those that passed.
 */
tree: ObjectId | null, revision: RevisionNumber | null,
/**
 * The task's files have changed since.
 */
stale: boolean, };

/**
 * One run of a workflow.
 */
export type RunId = number;

export type RunOutcome = "passed" | "blocked" | "capReached" | "failed" | "stopped";

export type RunPath = "full" | "hotfix" | "docsOnly";

export type RunQuestion = { key: string, text: string, choices: Array<Choice>,
/**
 * The table that a BLOCK is about.
 */
findings: Array<number>, };

export type RunState = "idle" | "queued" | "running" | "stopped" | "interrupted" | "unfinished" | "failed";

/**
 * A line of the ledger.
 */
export type RunSummary = { project: ProjectId, task: TaskNumber, title: string, startedBy: string, startedAt: number, endedAt: number | null,
/**
 * Each agent run is a turn.
 */
usage: Usage, id: RunId, workflow: string,
/**
 * `null` while it runs.
 */
outcome: RunOutcome | null,
/**
 * Why it stopped.
 */
reason: string | null, rounds: number, stage: string | null,
/**
 * It is blocked on a question.
 */
asks: boolean,
/**
 * How many findings stand.
 */
open: number, found: Tally,
/**
 * The files that it ended on, which for a pass are those that passed.
 */
tree: ObjectId | null, revision: RevisionNumber | null,
/**
 * The task's files have changed since.
 */
stale: boolean, };

/**
 * Any change to the defaults needs trust, as a command does.
 */
export type SandboxConfig = { enabled: boolean,
/**
 * More caches, from `/` or from `~/`.
 */
writable: Array<OuterPath>, };

/**
 * Saving keeps the file's comments. The new commands are trusted if the old ones were.
 */
export type SaveSettings = { config: Config,
/**
 * As it was read. If the file has changed since, nothing is saved.
 */
version: string, };

export type SearchHit = { task: TaskNumber, title: string,
/**
 * `null` if it is the task's own title, description and labels that match.
 */
comment: CommentId | null,
/**
 * One line from around the match; empty if only the title or a label has it.
 */
excerpt: string, };

export type Settings = { path: string,
/**
 * With its defaults filled in. `null` when the file can't be read, and then `problem` says why.
 */
config: Config | null, problem: Problem | null,
/**
 * Names the file's text, for saving.
 */
version: string,
/**
 * Names the commands, for trusting them. `null` when there are none, or they are trusted.
 */
untrusted: string | null,
/**
 * `config` with commands guessed from the repository's files, while it has none of its own.
 */
suggested: Config | null, };

/**
 * The setup command in a task's worktree.
 */
export type Setup = { state: JobState, problem: Problem | null, };

export type Severity = "failure" | "warning";

/**
 * From 0 to 1.
 */
export type Share = number;

export type ShellCommand = string;

export type Side = "old" | "new";

export type SinceAccepted = { revision: RevisionNumber,
/**
 * The accepted file, for a whole-file hunk.
 */
blob: ObjectId | null,
/**
 * From the accepted version to this one. New line numbers are the file's. Empty for a binary.
 */
changes: Array<ChangedLines>, };

/**
 * One of the agent's own commands. A follow-up that begins with `/NAME` reaches it as it was typed.
 */
export type SlashCommand = { name: string, description: string,
/**
 * What to type after it.
 */
hint: string | null, };

/**
 * With neither `manual` nor `agent`, the task's own agent or its owner's is started.
 */
export type Start = { manual?: boolean, agent?: string, model?: string, effort?: string, permissions?: Permissions,
/**
 * The person approves the agent's plan before it may edit.
 */
planFirst?: boolean, };

export type Status = "pending" | "in_progress" | "completed" | "deleted";

export type StepRecord = { key: string, round: number,
/**
 * One of its workflow's stages.
 */
name: string,
/**
 * `null` for what Muster does itself.
 */
role: string | null, state: StepState,
/**
 * The report's summary, or what the checks printed.
 */
summary: string | null, perspectives: Array<Perspective>,
/**
 * Why each attempt failed, or why its gate did.
 */
failures: Array<string>, };

export type StepState = "due" | "done" | "failed" | "notRun";

export type Tally = { critical: number, high: number, medium: number, low: number, };

export type Task = { id: TaskNumber, uuid: string, project: ProjectId, title: string, description: string, labels: Array<string>,
/**
 * Lists are in this order, in which tasks that start themselves also do.
 */
position: number, status: Status, reviewState: ReviewState, column: Column,
/**
 * A member. A task can also have an agent with no member, or neither.
 */
owner: string | null, agent: string | null, model: string | null, effort: string | null, permissions: Permissions, plan: PlanState | null, usage: Usage,
/**
 * Members, or `user` for the person.
 */
reviewers: Array<string>,
/**
 * Their requests for permission are in `run` too.
 */
reviewerRuns: Array<ReviewerRun>,
/**
 * How often in a row agents have requested changes.
 */
reviewRounds: number, approvedBy: Array<string>,
/**
 * Why the agents' approvals are not enough.
 */
waitsForPerson: string | null, blockedBy: Array<TaskNumber>,
/**
 * Those of `blockedBy` that are still open.
 */
waitingFor: Array<TaskNumber>, goal: GoalId | null,
/**
 * It starts once its blockers have ended and its owner is free.
 */
startsItself: boolean,
/**
 * Who its agent has asked to clear something up: the lead, or `user`.
 */
needsClarification: string | null, target: string, branch: string | null, worktree: string | null, revision: RevisionNumber | null, mergedCommit: ObjectId | null,
/**
 * Ended without a merge.
 */
closed: boolean, counts: Counts,
/**
 * How many hunks the last request for changes took out.
 */
sentBack: number, run: Run,
/**
 * `null` if the project has no setup command.
 */
setup: Setup | null,
/**
 * By the names in `[worktree] ports`.
 */
ports: { [key in string]: number },
/**
 * `null` until they are first asked for, or if the project has none.
 */
checks: Checks | null, audit: AuditCounts,
/**
 * Its latest run.
 */
workflow: RunGlance | null,
/**
 * Whether the target has commits that the task's base lacks.
 */
behind: boolean, conflicts: Array<Conflict>, merging: Merging | null, pullRequest: PullRequest | null,
/**
 * The commits that it has put on its target, oldest first.
 */
landed: Array<ObjectId>,
/**
 * Why the last merge was refused, until the task next changes state.
 */
mergeProblem: Problem | null, attention: Attention | null,
/**
 * The transitions that the caller may make now.
 */
actions: Array<Action>, createdAt: number, updatedAt: number, };

export type TaskCommand = { "action": "start" } & Start | { "action": "move", before?: TaskNumber, } | { "action": "stop" } | { "action": "followUp", text: string,
/**
 * Ends the turn that is under way, so that the agent reads it now.
 */
interrupt?: boolean,
/**
 * The ids of attachments to show with it.
 */
attachments?: Array<number>, } | { "action": "handOver" } & HandOver | { "action": "approvePlan" } | { "action": "answerPermission", id: number, allow: boolean,
/**
 * Remembers that it is allowed.
 */
always?: boolean, } | { "action": "complete" } | { "action": "reopen" } | { "action": "requestReview", reviewers?: Array<string>, } | { "action": "requestChanges" } & Verdict | { "action": "approve" } & Verdict | { "action": "merge" } & MergeOptions | { "action": "cancelMerge" } | { "action": "update" } | { "action": "refreshPullRequest" } | { "action": "runChecks" } | { "action": "stopChecks" } | { "action": "runSetup" } | { "action": "startRun", name: string, } | { "action": "stopJob", job: number, } | { "action": "close",
/**
 * Goes on although a submodule holds work that no revision captures.
 */
force?: boolean, } | { "action": "delete",
/**
 * The same, and confirms deleting a task that blocks others.
 */
force?: boolean, } | { "action": "restore" } | { "action": "undo" } | { "action": "redo" } | { "action": "restoreRevision", revision: RevisionNumber, } | { "action": "include", path: string, } | { "action": "open" } & Open;

export type TaskDetail = {
/**
 * Oldest first, replies included.
 */
comments: Array<Comment>, related: Array<TaskNumber>, attachments: Array<Attachment>,
/**
 * As its agent last listed them.
 */
commands: Array<SlashCommand>,
/**
 * What the caller's next undo, and next redo, would act on: "accepting 2 hunks".
 */
undo: string | null, redo: string | null, id: TaskNumber, uuid: string, project: ProjectId, title: string, description: string, labels: Array<string>,
/**
 * Lists are in this order, in which tasks that start themselves also do.
 */
position: number, status: Status, reviewState: ReviewState, column: Column,
/**
 * A member. A task can also have an agent with no member, or neither.
 */
owner: string | null, agent: string | null, model: string | null, effort: string | null, permissions: Permissions, plan: PlanState | null, usage: Usage,
/**
 * Members, or `user` for the person.
 */
reviewers: Array<string>,
/**
 * Their requests for permission are in `run` too.
 */
reviewerRuns: Array<ReviewerRun>,
/**
 * How often in a row agents have requested changes.
 */
reviewRounds: number, approvedBy: Array<string>,
/**
 * Why the agents' approvals are not enough.
 */
waitsForPerson: string | null, blockedBy: Array<TaskNumber>,
/**
 * Those of `blockedBy` that are still open.
 */
waitingFor: Array<TaskNumber>, goal: GoalId | null,
/**
 * It starts once its blockers have ended and its owner is free.
 */
startsItself: boolean,
/**
 * Who its agent has asked to clear something up: the lead, or `user`.
 */
needsClarification: string | null, target: string, branch: string | null, worktree: string | null, revision: RevisionNumber | null, mergedCommit: ObjectId | null,
/**
 * Ended without a merge.
 */
closed: boolean, counts: Counts,
/**
 * How many hunks the last request for changes took out.
 */
sentBack: number, run: Run,
/**
 * `null` if the project has no setup command.
 */
setup: Setup | null,
/**
 * By the names in `[worktree] ports`.
 */
ports: { [key in string]: number },
/**
 * `null` until they are first asked for, or if the project has none.
 */
checks: Checks | null, audit: AuditCounts,
/**
 * Its latest run.
 */
workflow: RunGlance | null,
/**
 * Whether the target has commits that the task's base lacks.
 */
behind: boolean, conflicts: Array<Conflict>, merging: Merging | null, pullRequest: PullRequest | null,
/**
 * The commits that it has put on its target, oldest first.
 */
landed: Array<ObjectId>,
/**
 * Why the last merge was refused, until the task next changes state.
 */
mergeProblem: Problem | null, attention: Attention | null,
/**
 * The transitions that the caller may make now.
 */
actions: Array<Action>, createdAt: number, updatedAt: number, };

/**
 * Absent fields stay as they are. An empty `owner` clears it.
 */
export type TaskEdit = { title?: string, description?: string, owner?: string, blockedBy?: Array<TaskNumber>, labels?: Array<string>, target?: string, agent?: string, model?: string, effort?: string, permissions?: Permissions,
/**
 * The person approves the agent's plan before it may edit.
 */
planFirst?: boolean, };

/**
 * A task's number within its project.
 */
export type TaskNumber = number;

export type ToolCall = { id: string, title: string,
/**
 * ACP's kind: `read`, `edit`, `execute` and so on.
 */
kind: string, status: Progress, input: string | null, output: string | null, };

export type Trust = {
/**
 * The `untrusted` of the settings that the person was shown.
 */
commands: string, };

export type Usage = { turns: number,
/**
 * `null` is unknown, and never means nothing.
 */
dollars: number | null,
/**
 * Turns whose cost is unknown. With any, `dollars` is only a lower bound.
 */
unpricedTurns: number,
/**
 * As last reported.
 */
context: Context | null, };

/**
 * A project's, over the last 30 days.
 */
export type UsageReport = { today: Usage,
/**
 * Set from 80% of a budget for the day.
 */
warning: string | null, members: Array<UsageRow>,
/**
 * For each day and member, oldest first.
 */
days: Array<UsageRow>, };

export type UsageRow = {
/**
 * `YYYY-MM-DD`, in the engine's time zone.
 */
day: string | null,
/**
 * Or the agent, for a task that has no owner.
 */
member: string, turns: number,
/**
 * `null` is unknown, and never means nothing.
 */
dollars: number | null,
/**
 * Turns whose cost is unknown. With any, `dollars` is only a lower bound.
 */
unpricedTurns: number,
/**
 * As last reported.
 */
context: Context | null, };

export type Verdict = { message?: string,
/**
 * The revision that its maker saw.
 */
revision?: RevisionNumber,
/**
 * Approves although the worktree holds work in a submodule that no revision captures.
 */
force?: boolean, };

export type Waive = { reason: string, };

/**
 * Something in the worktree that the diff doesn't hold.
 */
export type Warning = { kind: WarningKind, path: string, message: string, };

export type WarningKind = "nestedRepository" | "submodule" | "withheld";

export type WorkflowConfig = {
/**
 * A task is approved only once each of these has passed on its files.
 */
required: Array<WorkflowName>,
/**
 * Time spent waiting for the person's permission doesn't count.
 */
step_seconds: number, run_dollars: Dollars | null, run_turns: number | null,
/**
 * How many steps of one run work at once.
 */
concurrency: number | null,
/**
 * For `code-production`: a critic reads the interface before it is implemented.
 */
design_critic: boolean,
/**
 * For `fresh-eyes`: these replace the twelve.
 */
perspectives: Array<string>,
/**
 * These three are for `iterative-review`.
 */
max_iterations: number, confidence_threshold: Share, fix_impact_limit: Impact, roles: { [key in string]: RoleConfig }, };

export type WorkflowFinding = { id: number, evidence: Evidence, state: FindingState,
/**
 * Why it is in that state.
 */
note: string | null,
/**
 * The roles that reported it.
 */
reporters: Array<string>,
/**
 * What each said, where several claims were merged.
 */
originals: Array<Claim>,
/**
 * When it was last reported, and the files that `line` is about.
 */
round: number, tree: ObjectId,
/**
 * The end of what its repro printed, when it last did not pass.
 */
reproOutput: string | null,
/**
 * How often a fix for it was made.
 */
fixes: number, filedAs: TaskNumber | null,
/**
 * critical: a security hole, data loss or a crash. high: wrong behaviour, a race, a leak or a serious slowdown
 */
severity: FindingSeverity,
/**
 * A word or two, such as correctness or security
 */
category: string,
/**
 * From the repository's root
 */
file: string,
/**
 * In the file as it is now; left out for the file as a whole
 */
line: number | null,
/**
 * What is wrong, in one sentence
 */
issue: string,
/**
 * What harm comes of it, and when
 */
why: string,
/**
 * The smallest change that mends it
 */
fix: string,
/**
 * From 0 to 1
 */
confidence: Share,
/**
 * Of the fix. low: inside one function. medium: inside a module. high: changes a public interface or crosses modules
 */
impact: Impact, repro: Repro | null, };

export type WorkflowInfo = { name: string, summary: string,
/**
 * In their usual order. `checks` is Muster's own.
 */
stages: Array<string>, roles: Array<string>,
/**
 * Whether it can take a task that has no work yet.
 */
builds: boolean,
/**
 * How many agent runs it takes, before retries and before any answer of the person's.
 */
fewestRuns: number, mostRuns: number, required: boolean,
/**
 * For a task's files as they are now; `null` if it isn't required, or there are none.
 */
requirement: Requirement | null, };

export type WorkflowName = string;

export type WorkflowRun = { steps: Array<StepRecord>,
/**
 * Those of `steps` whose agent is at work.
 */
live: Array<LiveStep>,
/**
 * Those that were reproduced come first, and then the gravest.
 */
findings: Array<WorkflowFinding>, documents: Array<RunDocument>, notes: Array<string>, path: RunPath | null, question: RunQuestion | null, recommendsMerge: boolean,
/**
 * Its artifacts, on the engine's machine.
 */
folder: string, project: ProjectId, task: TaskNumber, title: string, startedBy: string, startedAt: number, endedAt: number | null,
/**
 * Each agent run is a turn.
 */
usage: Usage, id: RunId, workflow: string,
/**
 * `null` while it runs.
 */
outcome: RunOutcome | null,
/**
 * Why it stopped.
 */
reason: string | null, rounds: number, stage: string | null,
/**
 * It is blocked on a question.
 */
asks: boolean,
/**
 * How many findings stand.
 */
open: number, found: Tally,
/**
 * The files that it ended on, which for a pass are those that passed.
 */
tree: ObjectId | null, revision: RevisionNumber | null,
/**
 * The task's files have changed since.
 */
stale: boolean, };

export type WorktreeConfig = {
/**
 * Ignored files, folders or globs to copy from the user's checkout.
 */
copy: Array<InnerPath>,
/**
 * Build folders to clone from the user's checkout, where the disk can do that for free.
 */
seed: Array<InnerPath>, setup: ShellCommand | null, teardown: ShellCommand | null, ports: Array<PortName>, };
