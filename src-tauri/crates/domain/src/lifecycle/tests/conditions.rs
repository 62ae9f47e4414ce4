//! What a transition needs and does beyond its state and actor.

use super::stage::{Place, Stage, Who, act, content};
use crate::actor::PERSON;
use crate::lifecycle::{Action, State, choose_reviewers};
use crate::{Refusal, RevisionNumber, TaskNumber};

fn in_review_by_two() -> State {
    let reviewers = vec![Who::Reviewer.name(), Who::Bystander.name()];
    Stage::Completed
        .with(|state| state.request_review(&Who::Owner.actor(), reviewers, RevisionNumber(1)).unwrap())
}

fn place_after(state: &mut State, action: Action, who: Who) -> Place {
    act(state, action, who).unwrap();
    Place::of(state)
}

#[test]
fn a_start_is_refused_while_a_blocker_is_open_and_names_it() {
    let mut state = Stage::Todo.state();
    let refusal = state.start(&Who::Person.actor(), vec![TaskNumber(4), TaskNumber(7)]).unwrap_err();
    assert_eq!(refusal.to_string(), "the task waits for #4, #7");
    assert_eq!(state, Stage::Todo.state());
}

#[test]
fn only_merging_closing_or_deleting_releases_dependents() {
    let released = Stage::ALL.into_iter().filter(|stage| !stage.state().is_open());
    assert_eq!(released.collect::<Vec<_>>(), [Stage::Merged, Stage::Closed, Stage::DeletedInReview]);
}

#[test]
fn deleting_a_blocker_takes_the_persons_word() {
    let delete =
        |who: Who, confirm| Stage::Working.state().delete(&who.actor(), vec![TaskNumber(2)], confirm);
    let asked = Err(Refusal::BlocksOthers(vec![TaskNumber(2)]));
    assert_eq!(delete(Who::Person, false), asked);
    assert_eq!(delete(Who::Lead, true), asked);
    assert_eq!(delete(Who::Person, true), Ok(()));
}

#[test]
fn a_restored_task_is_as_it_was() {
    for stage in Stage::ALL.into_iter().filter(|&stage| stage != Stage::DeletedInReview) {
        let mut state = stage.after(Action::Delete, Who::Person);
        act(&mut state, Action::Restore, Who::Person).unwrap();
        assert_eq!(state, stage.state(), "{stage:?}");
    }
}

#[test]
fn a_comment_or_an_edit_moves_no_task() {
    for stage in Stage::ALL {
        for note in [State::note_owner_comment, State::note_edit] {
            assert_eq!(Place::of(&stage.with(note)), Place::of(&stage.state()), "{stage:?}");
        }
    }
}

#[test]
fn reopened_work_needs_a_new_result_comment() {
    let mut state = Stage::Completed.after(Action::Reopen, Who::Lead);
    assert_eq!(act(&mut state, Action::Complete, Who::Owner), Err(Refusal::NoResult));
}

#[test]
fn a_request_for_changes_must_say_something() {
    let mut state = Stage::InReview.state();
    assert_eq!(state.request_changes(&Who::Person.actor(), false), Err(Refusal::NoFeedback));
    assert_eq!(state, Stage::InReview.state());
}

#[test]
fn approval_takes_every_reviewer_or_the_lead_or_the_person() {
    for last in [Who::Bystander, Who::Lead, Who::Person] {
        let mut state = in_review_by_two();
        for _repeated in 0..2 {
            assert_eq!(place_after(&mut state, Action::Approve, Who::Reviewer), Place::REVIEW);
        }
        assert_eq!(place_after(&mut state, Action::Approve, last), Place::APPROVED, "{last:?}");
    }
}

#[test]
fn a_fix_goes_back_to_the_same_reviewers_whose_approvals_are_void() {
    let mut state = in_review_by_two();
    act(&mut state, Action::Approve, Who::Reviewer).unwrap();
    act(&mut state, Action::RequestChanges, Who::Bystander).unwrap();
    state.note_owner_comment();

    assert_eq!(place_after(&mut state, Action::Complete, Who::Owner), Place::REVIEW);
    assert_eq!(state.reviewers, in_review_by_two().reviewers);
    assert_eq!(place_after(&mut state, Action::Approve, Who::Bystander), Place::REVIEW);
    assert_eq!(place_after(&mut state, Action::Approve, Who::Reviewer), Place::APPROVED);
}

#[test]
fn on_a_guarded_change_an_agents_approval_is_recorded_and_the_task_waits_for_the_person() {
    let guard = || Some("it changes muster.toml".to_owned());
    for agent in [Who::Reviewer, Who::Lead] {
        let mut state = Stage::InReview.state();
        assert_eq!(state.approve(&agent.actor(), content('a', 'b'), guard()), Ok(false));
        assert_eq!(Place::of(&state), Place::REVIEW);
        assert_eq!((&state.approvals, &state.waits_for_person), (&vec![agent.name()], &guard()));

        assert_eq!(state.approve(&Who::Person.actor(), content('a', 'b'), guard()), Ok(true));
        assert_eq!((Place::of(&state), state.waits_for_person), (Place::APPROVED, None));
    }
}

#[test]
fn an_approval_lapses_with_another_tree_another_base_or_a_rejected_hunk() {
    let cases = [
        (content('a', 'b'), false, Place::APPROVED),
        (content('a', 'e'), false, Place::REVIEW),
        (content('e', 'b'), false, Place::REVIEW),
        (content('a', 'b'), true, Place::REVIEW),
    ];
    for (now, has_rejected_hunk, place) in cases {
        let mut state = Stage::PersonApproved.state();
        assert_eq!(state.check_approvals(&now, has_rejected_hunk), place == Place::REVIEW);
        assert_eq!(Place::of(&state), place, "{now:?}, {has_rejected_hunk}");

        let mut merged = Stage::Merged.state();
        merged.check_approvals(&now, has_rejected_hunk);
        assert_eq!(merged, Stage::Merged.state());
    }
}

#[test]
fn an_approval_of_earlier_content_does_not_count_towards_the_last() {
    let mut state = in_review_by_two();
    act(&mut state, Action::Approve, Who::Reviewer).unwrap();
    state.check_approvals(&content('a', 'e'), false);
    assert_eq!(state.approve(&Who::Bystander.actor(), content('a', 'e'), None), Ok(false));
}

#[test]
fn an_approved_empty_diff_closes() {
    let state = Stage::PersonApproved.with(|state| state.settle_approval(content('a', 'a'), true));
    assert_eq!(Place::of(&state), Place::Closed);
}

#[test]
fn hunks_can_be_decided_until_the_task_ends_but_never_by_its_owner() {
    for stage in Stage::ALL {
        let state = stage.state();
        assert_eq!(state.permits_deciding(&Who::Person.actor()).is_ok(), state.is_open(), "{stage:?}");
        assert!(state.permits_deciding(&Who::OwningLead.actor()).is_err(), "{stage:?}");
    }
}

#[test]
fn reviewers_are_those_named_else_the_boards_else_the_lead_else_the_person_and_never_the_owner() {
    let names = |list: &str| list.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    #[rustfmt::skip]
    let cases = [
        // named    board        lead          chosen
        ("a b",     "c",         Some("lead"), Ok("a b")),
        ("",        "c owner d", Some("lead"), Ok("c d")),
        ("",        "owner",     Some("lead"), Ok("lead")),
        ("",        "",          Some("owner"), Ok(PERSON)),
        ("",        "",          None,         Ok(PERSON)),
        ("a owner", "c",         Some("lead"), Err(Refusal::OwnWork)),
    ];
    for (named, board, lead, chosen) in cases {
        let actual = choose_reviewers(names(named), names(board), lead.map(Into::into), Some("owner"));
        assert_eq!(actual, chosen.map(names), "{named:?}, {board:?}, {lead:?}");
    }
}
