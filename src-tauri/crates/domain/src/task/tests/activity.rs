use super::*;

fn after(mut task: Task, change: impl FnOnce(&mut Task)) -> Task {
    change(&mut task);
    task
}

fn after_turn(outcome: TurnOutcome) -> Task {
    after(running(), |task| task.turn_ended("dev", 1, outcome))
}

#[test]
fn each_state_has_one_activity_and_says_whether_it_needs_the_person() {
    use {Activity as Is, Attention as Needs};
    let failed = |resume_at| TurnOutcome::Failed { problem: problem("agent_failed"), resume_at };
    let cases = [
        (pending(), None, None),
        (running(), Some(Is::AgentWorking), None),
        (after_turn(TurnOutcome::MoreToRead), Some(Is::AgentQueued), None),
        (after_turn(unfinished()), Some(Is::AgentUnfinished), Some(Needs::Agent)),
        (after_turn(TurnOutcome::Stopped), Some(Is::AgentStopped), None),
        (after_turn(TurnOutcome::Interrupted), Some(Is::AgentInterrupted), Some(Needs::Agent)),
        (after_turn(failed(None)), Some(Is::AgentFailed), Some(Needs::Agent)),
        (after_turn(failed(Some(9))), Some(Is::RateLimited), None),
        (after(after_turn(unfinished()), Task::propose_plan), Some(Is::PlanWaits), Some(Needs::Plan)),
        (completed(&POLICY), Some(Is::YourTurn), Some(Needs::Review)),
        (completed(&WITH_CHECKS), Some(Is::Checking), None),
        (
            after(completed(&WITH_CHECKS), |task| finish_checks(task, JobState::Failed)),
            Some(Is::ChecksFailed),
            Some(Needs::Review),
        ),
        (approved(), Some(Is::ReadyToMerge), Some(Needs::Merge)),
        (
            after(approved(), |task| task.show_merge_problem(problem("x"))),
            Some(Is::MergeRefused),
            Some(Needs::Merge),
        ),
        (queued(), Some(Is::QueuedToMerge), None),
        (after(queued(), Task::merge_started), Some(Is::Merging), None),
        (after(queued(), |task| task.merged(object(9)).unwrap()), Some(Is::Merged), None),
        (after(completed(&POLICY), |task| task.close().unwrap()), None, None),
    ];
    for (row, (task, activity, attention)) in cases.into_iter().enumerate() {
        let around = Situation::default();
        assert_eq!((task.activity(&around), task.attention(&around)), (activity, attention), "row {row}");
    }
}

#[test]
fn an_agent_that_asks_or_has_gone_silent_needs_the_person_even_inside_a_workflow() {
    let task = after(completed(&POLICY), |task| task.workflow_started(crate::RunId(1), "fresh-eyes"));
    let quiet = Situation::default();
    for (around, activity, attention) in [
        (quiet, Activity::InWorkflow, None),
        (Situation { asks_permission: true, ..quiet }, Activity::AsksPermission, Some(Attention::Permission)),
        (Situation { is_silent: true, ..quiet }, Activity::AgentSilent, Some(Attention::Agent)),
    ] {
        assert_eq!((task.activity(&around), task.attention(&around)), (Some(activity), attention));
    }
}

#[test]
fn a_task_that_stands_still_needs_the_person_unless_there_is_a_reason_and_names_its_remedy() {
    let quiet = Situation::default();
    let awaited = Situation { is_awaited: true, ..quiet };
    let blocked = Situation { has_open_blockers: true, ..awaited };
    let asking = Situation { has_question: true, asks_the_person: true, ..awaited };
    let stopped = || after_turn(TurnOutcome::Stopped);
    let reopened = || after(completed(&POLICY), |task| task.reopen().unwrap());
    let failed = |code| after_turn(TurnOutcome::Failed { problem: problem(code), resume_at: None });
    let sent_back_with_no_owner = after(completed(&POLICY), |task| {
        task.member_left("dev");
        request_changes(task).unwrap();
    });
    let cases = [
        (pending(), awaited, Some(Activity::NotStarted), Some(Remedy::Start)),
        (pending(), blocked, Some(Activity::Blocked), None),
        (stopped(), quiet, Some(Activity::AgentStopped), None),
        (stopped(), awaited, Some(Activity::AgentStopped), Some(Remedy::Start)),
        (reopened(), quiet, Some(Activity::AgentIdle), Some(Remedy::Start)),
        (reopened(), asking, Some(Activity::HasQuestion), None),
        (failed("agent_failed"), blocked, Some(Activity::Blocked), None),
        (failed("budget_spent"), quiet, Some(Activity::AgentFailed), Some(Remedy::RaiseBudget)),
        (sent_back_with_no_owner, quiet, Some(Activity::AgentFailed), Some(Remedy::ChooseOwner)),
    ];
    for (row, (task, around, activity, remedy)) in cases.into_iter().enumerate() {
        assert_eq!((task.activity(&around), task.remedy(&around)), (activity, remedy), "row {row}");
    }
}
