//! Plain words for the calls that agents make to the board's own tools.

/// `title` is how an agent names a call, such as "muster: task_get". That of any other tool stays as it is.
pub(crate) fn in_plain_words(title: &str) -> String {
    let Some(tool) = title.strip_prefix("muster: ") else { return title.to_owned() };
    let words = match tool {
        "task_get" => "Read the task",
        "task_list" => "List the tasks",
        "task_create" => "Create a task",
        "task_start" => "Start a task",
        "task_add_comment" => "Post a comment",
        "task_complete" => "Complete the task",
        "task_diff" => "Read the diff",
        "task_run_checks" => "Run the checks",
        "task_set_owner" => "Assign a task",
        "task_set_clarification" => "Ask for clarification",
        "task_link" => "Link two tasks",
        "task_unlink" => "Unlink two tasks",
        "task_briefing" => "Read its own tasks",
        "member_briefing" => "Read its briefing",
        "lead_briefing" => "Read the board",
        "kanban_get" => "Read the board",
        "message_send" => "Send a message",
        "review_start" => "Begin the review",
        "review_request" => "Request review",
        "review_approve" => "Approve",
        "review_request_changes" => "Request changes",
        "review_decide" => "Decide hunks",
        "report_submit" => "Hand in the report",
        "result_page" => "Read on",
        "workflow_run" => "Run a workflow",
        "workflow_report" => "Read a run's report",
        "conflict_list" => "List the conflicts",
        "conflict_resolve" => "Resolve a conflict",
        "kanban_set_column" => "Move a card",
        "kanban_clear" => "Take a task out of review",
        "kanban_list_reviewers" => "List the reviewers",
        "kanban_add_reviewer" => "Add a reviewer",
        "kanban_remove_reviewer" => "Remove a reviewer",
        "task_set_status" => "Set a task's status",
        "task_restore" => "Restore a task",
        "task_create_from_message" => "Create a task from a message",
        "task_get_comment" => "Read a comment",
        "task_attach_file" => "Attach a file",
        "task_attach_comment_file" => "Attach a file to a comment",
        _ => title,
    };
    words.to_owned()
}
