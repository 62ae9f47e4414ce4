// Calls every MCP tool on the recorded board: as an outside agent, an owner, a reviewer and a workflow's step.

import { musterMcp } from "../../support/mcp-client.mjs";
import { settled } from "../../support/puppet.mjs";
import { AGENT, TASK } from "../support/board.mjs";

export async function tourTools(board) {
  const { t, repo, note } = board;
  async function connect(client) {
    // As text, since a schema's own fields are not a result's.
    note("tools/list", JSON.stringify((await client.request("tools/list")).tools));
    return async (tool, input = {}) => note(tool, await client.call(tool, input));
  }
  const lead = await connect(await musterMcp(t, repo));
  for (const part of [planning, owning, reviewing, workflows]) await part({ ...board, connect, lead });
}

async function planning({ repo, lead }) {
  await lead("lead_briefing");
  await lead("task_list", { status: "completed", reviewState: "review", limit: 10 });
  const { comments } = await lead("task_get", { taskId: `#${TASK.review}`, teamName: "ignored" });
  await lead("task_get_comment", { taskId: TASK.review, commentId: comments[0].id });
  await lead("kanban_get");
  await lead("kanban_set_column", { taskId: TASK.review, column: "review" });
  await lead("kanban_clear", { taskId: TASK.todo });
  await lead("kanban_add_reviewer", { reviewer: "dev-1" });
  await lead("kanban_remove_reviewer", { reviewer: "dev-1" });
  await lead("kanban_list_reviewers");

  const { id: taskId } = await lead("task_create", { subject: "New", prompt: "More", idempotencyKey: "new" });
  const link = { taskId, targetId: TASK.todo, relationship: "blocked-by" };
  await lead("task_link", link);
  await lead("task_unlink", link);
  await lead("task_set_owner", { taskId, owner: "dev-1" });
  await lead("task_set_status", { taskId, status: "deleted" });
  await lead("task_restore", { taskId });
  const { messages } = await repo.muster("message", "list");
  await lead("task_create_from_message", { messageId: messages[0].id, subject: "Quoted" });
}

async function owning({ repo, hold, connect, lead }) {
  const { id: taskId } = await lead("task_create", { subject: "Divide", owner: "dev-1" });
  const next = hold("owner");
  await lead("task_start", { taskId });
  const turn = await next;
  const owner = await connect(await turn.board());
  turn.worktree.write({ "divide.sh": "echo $(($1 / $2))\n" });
  await owner("task_briefing");
  await owner("message_send", { to: "user", text: "Whole numbers only.", question: false });
  await owner("member_briefing");
  await owner("task_add_comment", { taskId, text: "What about zero?" });
  for (const value of ["user", "clear"]) await owner("task_set_clarification", { taskId, value });
  const { commentId } = await owner("task_add_comment", { taskId, text: "It divides." });
  await owner("task_attach_file", { taskId, filePath: "divide.sh" });
  await owner("task_attach_comment_file", { taskId, filePath: "divide.sh", commentId });
  await owner("task_complete", { taskId });
  turn.end();
  await settled(repo, taskId);
  await lead("task_run_checks", { taskId });
}

async function reviewing({ hold, connect, lead }) {
  const taskId = TASK.completed;
  const next = hold("reviewer");
  await lead("review_request", { taskId, reviewers: ["reviewer"] });
  const turn = await next;
  const reviewer = await connect(await turn.board());
  await reviewer("review_start", { taskId });
  const hunkIds = [(await reviewer("task_diff", { taskId })).files[0].hunks[0].id];
  await reviewer("review_decide", { taskId, hunkIds, decision: "accepted" });
  await reviewer("review_approve", { taskId, note: "Good" });
  turn.end();
  await lead("review_request_changes", { taskId: TASK.review, comment: "Once more" });
}

async function workflows({ repo, hold, connect, lead }) {
  await lead("workflow_report", { runId: 1 });
  const { id: taskId } = await repo.muster("task", "add", "Take a root", "--agent", AGENT);
  const next = hold("step");
  await lead("workflow_run", { taskId, workflow: "code-production" });
  const step = await connect(await (await next).board());
  await step("report_submit", { summary: "I have looked.", document: "No prior implementation found." });
}
