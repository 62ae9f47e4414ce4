/** The board's own tools, which agents title "muster: task_get". */
const BOARD_TOOLS = new Map([
  ["task_get", "Read the task"],
  ["task_list", "List the tasks"],
  ["task_create", "Create a task"],
  ["task_start", "Start a task"],
  ["task_add_comment", "Post a comment"],
  ["task_complete", "Complete the task"],
  ["task_diff", "Read the diff"],
  ["task_run_checks", "Run the checks"],
  ["task_set_owner", "Assign a task"],
  ["task_set_clarification", "Ask for clarification"],
  ["task_link", "Link two tasks"],
  ["task_unlink", "Unlink two tasks"],
  ["task_briefing", "Read its own tasks"],
  ["member_briefing", "Read its briefing"],
  ["lead_briefing", "Read the board"],
  ["kanban_get", "Read the board"],
  ["message_send", "Send a message"],
  ["review_start", "Begin the review"],
  ["review_request", "Request review"],
  ["review_approve", "Approve"],
  ["review_request_changes", "Request changes"],
  ["review_decide", "Decide hunks"],
  ["report_submit", "Hand in the report"],
  ["workflow_run", "Run a workflow"],
  ["workflow_report", "Read a run's report"],
]);

export const toolTitle = (title: string) =>
  BOARD_TOOLS.get(/^muster: (\w+)$/.exec(title)?.[1] ?? "") ?? title;
