use super::*;
use crate::actor::PERSON;

#[test]
fn failed_checks_wake_the_owner_only_as_often_as_the_limit_allows() {
    let mut task = completed(&WITH_CHECKS);
    let mut was_woken = Vec::new();
    for number in 2..5 {
        finish_checks(&mut task, JobState::Failed);
        was_woken.push(task.take_checks_to_report(&WITH_CHECKS).is_some());
        assert!(task.take_checks_to_report(&WITH_CHECKS).is_none(), "a result is reported once");
        edit(&mut task, number);
        hand_in_and_end_turn(&mut task, &WITH_CHECKS);
    }
    assert_eq!(was_woken, [true, true, false]);
}

#[test]
fn a_result_for_other_files_is_stale_and_a_replaced_run_gives_none() {
    let mut task = completed(&WITH_CHECKS);
    let first = task.checks.run.as_ref().unwrap().id;
    edit(&mut task, 2);
    assert!(task.checks.run.as_ref().unwrap().result.stale);
    task.renew_checks(&revision(2), &WITH_CHECKS);
    assert!(!task.checks_finished(first, JobState::Passed, None, Vec::new(), Vec::new()));
    assert!(task.checks.is_running());
}

#[test]
fn checks_that_end_after_a_stop_do_not_start_the_agent_again() {
    let mut task = running();
    task.act_as(agent("dev"));
    task.request_checks(&revision(1), &WITH_CHECKS).unwrap();
    task.turn_ended("dev", 1, TurnOutcome::Stopped);
    finish_checks(&mut task, JobState::Passed);
    assert!(task.take_checks_to_report(&WITH_CHECKS).is_none());
}

#[test]
fn only_the_person_wakes_an_agent_that_they_have_stopped() {
    for (sender, expected) in [("lead", TurnState::Stopped), (PERSON, TurnState::Queued)] {
        let mut task = running();
        task.turn_ended("dev", 1, TurnOutcome::Stopped);
        task.receive_message(sender, "Go on.".to_owned());
        assert_eq!(task.turn.state, expected);
        assert_eq!(task.finish_changes(0).prompts, ["Go on."], "the message is kept either way");

        let mut desk = TurnStatus::from(TurnState::Stopped);
        desk.wake_for_message(sender);
        assert_eq!(desk.state, expected);
    }
}

#[test]
fn an_owner_that_stops_short_is_nudged_once_and_then_the_lead_is_woken() {
    let mut task = running();
    let mut stop_short = || {
        task.turn_ended("dev", 1, unfinished());
        task.nudge_or_escalate("dev", None, "Finish it.");
        let outbox = task.finish_changes(0);
        (outbox.prompts.len(), outbox.lead_news.iter().filter(|news| news.wakes).count())
    };
    assert_eq!([stop_short(), stop_short()], [(1, 0), (0, 1)]);
}

#[test]
fn a_task_can_wake_the_lead_only_six_times_between_two_words_of_the_persons() {
    let mut task = running();
    let wakes = |task: &mut Task| {
        (0..9).for_each(|_| task.tell_lead("has stalled", true));
        task.finish_changes(0).lead_news.iter().filter(|news| news.wakes).count()
    };
    assert_eq!([wakes(&mut task), wakes(&mut task)], [6, 0]);
    task.receive_follow_up("Go on.".to_owned());
    assert_eq!(wakes(&mut task), 6);
}

#[test]
fn after_three_rounds_of_changes_the_verdict_is_the_persons() {
    let mut task = completed(&POLICY);
    task.send_to_review(vec!["rev".to_owned()], &revision(1), &POLICY).unwrap();
    for number in 2..5 {
        assert!(task.teamwork.is_under_review());
        task.act_as(agent("rev"));
        request_changes(&mut task).unwrap();
        task.turn_started("dev", number, false);
        edit(&mut task, number);
        hand_in_and_end_turn(&mut task, &POLICY);
    }
    assert_eq!(task.attention(&Situation::default()), Some(Attention::Review));
    task.act_as(agent("rev"));
    assert!(matches!(approve(&mut task, &POLICY), Err(Refusal::PersonOnly(_))));
}

#[test]
fn a_reviewer_with_no_verdict_is_reminded_once_and_one_that_is_overtaken_is_cancelled() {
    let mut task = completed(&POLICY);
    task.send_to_review(vec!["rev".to_owned()], &revision(1), &POLICY).unwrap();
    let id = task.teamwork.reviews[0].id;
    task.review_started(id, RevisionNumber(1));

    let mut overtaken = task.clone();
    approve(&mut overtaken, &POLICY).unwrap();
    assert_eq!(overtaken.finish_changes(0).dismissed_reviewers, ["rev"]);

    for expected in [TurnState::Queued, TurnState::Unfinished] {
        task.review_ended(id, ReviewerOutcome::Finished { if_no_verdict: problem("no_verdict") });
        assert_eq!(task.teamwork.reviews[0].status.state, expected);
    }
}

#[test]
fn what_the_engine_does_by_itself_is_not_recorded_as_the_persons() {
    let mut task = running();
    task.receive_follow_up("One more thing.".to_owned());
    task.act_as(agent("dev"));
    task.note_result();
    task.hand_in(&revision(1), &POLICY).unwrap();
    task.finish_changes(0);

    task.act_as(Actor::Muster);
    task.turn_ended("dev", 1, TurnOutcome::MoreToRead);
    assert_eq!(task.finish_changes(0).events.pop(), Some((SYSTEM.to_owned(), Happening::Reopened)));
}

#[test]
fn the_engine_can_neither_give_a_verdict_nor_end_a_task() {
    let mut task = completed(&POLICY);
    task.send_to_review(vec![SYSTEM.to_owned()], &revision(1), &POLICY).unwrap();
    task.act_as(Actor::Muster);
    for action in [Action::Approve, Action::RequestChanges, Action::Close, Action::Delete, Action::Reopen] {
        assert_eq!(task.permit(action), Err(Refusal::NotPermitted(action)));
    }
}
