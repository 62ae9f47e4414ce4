use super::*;

#[test]
fn only_the_approved_files_can_be_queued() {
    let queue = |mut task: Task, number| {
        task.queue_merge(revision(number).content, MergeChoices::default(), &POLICY, 0)
    };
    assert_eq!(queue(completed(&POLICY), 1), Err(Refusal::ApprovalLapsed));
    assert_eq!(queue(approved(), 2), Err(Refusal::ApprovalLapsed));
    assert_eq!(queue(approved(), 1), Ok(()));
}

#[test]
fn a_task_that_changes_leaves_the_queue_and_says_why() {
    type Change = fn(&mut Task);
    let cases: [(Change, &str); 4] = [
        (|task| edit(task, 2), "stale_revision"),
        (|task| task.receive_follow_up("One more thing.".to_owned()), "agent_busy"),
        (|task| task.close().unwrap(), "illegal_transition"),
        (|task| task.withdraw_merge().unwrap(), "merge_cancelled"),
    ];
    for (change, code) in cases {
        let mut task = queued();
        change(&mut task);
        task.finish_changes(0);
        assert_eq!(task.merge.request, None, "{code}");
        assert_eq!(task.merge.last_refusal.as_ref().unwrap().code, code);
    }
}

#[test]
fn asking_for_the_same_merge_again_keeps_its_place() {
    let mut task = queued();
    let mut ask_at = |now, message: Option<&str>| {
        let choices = MergeChoices { message: message.map(str::to_owned), ..MergeChoices::default() };
        task.queue_merge(revision(1).content, choices, &POLICY, now).unwrap();
        task.merge.request.as_ref().unwrap().queued_at
    };
    assert_eq!([ask_at(5, None), ask_at(7, Some("Another message"))], [0, 7]);
}

#[test]
fn an_approval_joins_the_queue_by_itself_only_if_the_project_says_so() {
    for auto_merge in [false, true] {
        let mut task = completed(&POLICY);
        approve(&mut task, &Policy { auto_merge, ..POLICY }).unwrap();
        assert_eq!(task.merge.request.is_some(), auto_merge);
    }
}
