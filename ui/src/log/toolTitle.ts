/** The board's own tools, which agents title "muster: task_get". */
const BOARD_TOOLS = new Map([
  ["task_get", "Read the task"],
  ["task_list", "List the tasks"],
  ["task_create", "Create a task"],
  ["task_start", "Start a task"],
  ["task_add_comment", "Post a comment"],
  ["task_complete", "Complete the task"],
  ["task_diff", "Read the diff"],
  ["review_request", "Request review"],
  ["review_approve", "Approve"],
  ["review_request_changes", "Request changes"],
  ["review_decide", "Decide hunks"],
]);

export const toolTitle = (title: string) =>
  BOARD_TOOLS.get(/^muster: (\w+)$/.exec(title)?.[1] ?? "") ?? title;
