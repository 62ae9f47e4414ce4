use super::*;
use crate::CommentId;
use crate::actor::PERSON;
use crate::mark::Decision;

#[test]
fn only_an_agents_completed_task_at_rest_is_updated() {
    let mut by_hand = completed(&POLICY);
    by_hand.record.assignment.manual = true;
    let mut over_budget = completed(&POLICY);
    over_budget.fail(problem(crate::budget::SPENT));
    let mut closed = completed(&POLICY);
    closed.close().unwrap();
    for (name, task, expected) in [
        ("completed", completed(&POLICY), true),
        ("pending", pending(), false),
        ("running", running(), false),
        ("being checked", completed(&WITH_CHECKS), false),
        ("queued to merge", queued(), false),
        ("done by hand", by_hand, false),
        ("over budget", over_budget, false),
        ("closed", closed, false),
    ] {
        assert_eq!(task.may_be_updated_automatically(), expected, "{name}");
    }
}

#[test]
fn updates_end_after_three_or_after_a_failure_until_the_person_has_a_say() {
    let mut task = completed(&POLICY);
    let allowed = [(); 4].map(|()| {
        let is_allowed = task.may_be_updated_automatically();
        task.count_automatic_update();
        is_allowed
    });
    assert_eq!(allowed, [true, true, true, false]);

    request_changes(&mut task).unwrap();
    task.turn_started("dev", 2, false);
    hand_in_and_end_turn(&mut task, &POLICY);
    assert!(task.may_be_updated_automatically());
    task.automatic_update_failed("it went wrong");
    assert!(!task.may_be_updated_automatically());
}

#[test]
fn a_task_is_the_persons_from_their_first_word_in_a_round_until_they_send_it_back() {
    let revision = RevisionNumber(1);
    let decided =
        Happening::Decided { decision: Decision::Accepted, hunks: 1, files: Vec::new(), reason: None };
    let approved = Happening::Approved { revision, last: true, taken_out: 0, unread: 0 };
    let sent_back = Happening::ChangesRequested { revision, taken_out: 0 };
    let [comment, follow_up] = [1, 2].map(|id| Happening::Commented { comment: CommentId(id) });
    let (stopped, turn) = (Happening::AgentStopped, Happening::TurnStarted { turn: 2, own_turn: None });
    for (timeline, expected) in [
        (vec![], false),
        (vec![(PERSON, &decided)], true),
        (vec![(PERSON, &approved)], true),
        (vec![(PERSON, &comment)], true),
        (vec![(PERSON, &follow_up)], false),
        (vec![("rev", &decided), ("rev", &comment), ("rev", &approved)], false),
        (vec![(PERSON, &decided), (PERSON, &sent_back)], false),
        (vec![(PERSON, &decided), ("rev", &sent_back), ("dev", &turn)], true),
        (vec![(PERSON, &stopped)], true),
        (vec![(PERSON, &stopped), ("dev", &turn)], false),
    ] {
        let is_theirs = is_in_the_persons_hands(timeline.iter().copied(), |id| id == CommentId(1));
        assert_eq!(is_theirs, expected, "{timeline:?}");
    }
}

#[test]
fn a_task_that_was_updated_before_its_review_still_goes_to_its_reviewers() {
    let policy = Policy { auto_request: true, ..POLICY };
    let mut task = completed(&policy);
    task.act_as(Actor::Muster);
    task.send_back_for_muster(&revision(1)).unwrap();
    task.turn_started("dev", 2, false);
    edit(&mut task, 2);
    hand_in_and_end_turn(&mut task, &policy);
    assert!(task.announce(&policy));
}
