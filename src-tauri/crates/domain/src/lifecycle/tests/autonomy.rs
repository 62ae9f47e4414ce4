//! What agents may settle alone, from each state that bears on it.

use super::stage::{Place, Stage, Who, act, content};
use crate::autonomy::{Approval, queues_merge};
use crate::lifecycle::{Action, State};
use crate::protection::Protection;
use crate::review::Review;
use crate::test_changes::changes;
use crate::{CommentId, Refusal, RepoPath};

/// What `who` approves. By default it is an ordinary change that nobody has objected to.
#[derive(Clone, Copy, Debug)]
struct Work {
    path: &'static str,
    open_threads: &'static [CommentId],
    leaves_nothing: bool,
    changes_a_check: bool,
    unfixed_findings: u32,
}

const ORDINARY: Work = Work {
    path: "src/a.rs",
    open_threads: &[],
    leaves_nothing: false,
    changes_a_check: false,
    unfixed_findings: 0,
};

/// Says whether the approval was the last one needed.
fn approve(state: &mut State, who: Who, work: Work) -> bool {
    let Work { path, open_threads, leaves_nothing, changes_a_check, unfixed_findings } = work;
    let check_input = RepoPath::new("Makefile");
    let (files, blobs) = changes(&[(path, "a\n", "b\n")]);
    let Ok(review) = Review::new(files.into(), Vec::new(), &blobs);
    let protection = &Protection::default();
    let reason = Approval {
        state,
        review: &review,
        protection,
        open_threads,
        leaves_nothing,
        changed_check_input: changes_a_check.then_some(&check_input),
        unfixed_findings,
    }
    .reason_to_wait();
    state.approve(&who.actor(), content('a', 'b'), reason).unwrap()
}

/// The owner answers, and has its reviewer review the task.
fn hand_in_again(state: &mut State) {
    state.note_owner_comment();
    act(state, Action::Complete, Who::Owner).unwrap();
    if Place::of(state) == Place::COMPLETED {
        act(state, Action::RequestReview, Who::Owner).unwrap();
    }
}

#[test]
fn agents_settle_only_ordinary_work_that_the_person_has_no_thread_on() {
    let cases = [
        (ORDINARY, true),
        (Work { path: ".envrc", ..ORDINARY }, false),
        (Work { open_threads: &[CommentId(1)], ..ORDINARY }, false),
        (Work { leaves_nothing: true, ..ORDINARY }, false),
        (Work { changes_a_check: true, ..ORDINARY }, false),
        (Work { unfixed_findings: 1, ..ORDINARY }, false),
    ];
    for (work, is_settled) in cases {
        for agent in [Who::Reviewer, Who::Lead] {
            let mut state = Stage::InReview.state();
            assert_eq!(approve(&mut state, agent, work), is_settled, "{work:?}, {agent:?}");
            assert_eq!(state.waits_for_person.is_none(), is_settled, "{work:?}, {agent:?}");
            assert!(is_settled || approve(&mut state, Who::Person, work), "{work:?}");
        }
    }
}

#[test]
fn no_sequence_of_agents_actions_settles_what_the_person_sent_back() {
    let agents = [Who::Owner, Who::OwningLead, Who::Lead, Who::Reviewer, Who::Bystander];
    for sending in [Action::RequestChanges, Action::Reopen] {
        let mut reached = vec![Stage::InReview.after(sending, Who::Person)];
        let mut unexplored = reached.clone();
        while let Some(state) = unexplored.pop() {
            let mut next = vec![state.clone(), state.clone()];
            next[0].note_edit();
            next[1].note_owner_comment();
            for (action, who) in Action::ALL.into_iter().flat_map(|action| agents.map(|who| (action, who))) {
                let mut after = state.clone();
                match action {
                    _ if state.permits(action, &who.actor()).is_err() => continue,
                    Action::Approve => _ = approve(&mut after, who, ORDINARY),
                    _ => act(&mut after, action, who).unwrap(),
                }
                next.push(after);
            }
            for after in next {
                assert!(after.is_open() && Place::of(&after) != Place::APPROVED, "{sending:?}: {after:?}");
                if !reached.contains(&after) {
                    reached.push(after.clone());
                    unexplored.push(after);
                }
            }
        }
        assert!(reached.iter().any(|state| state.waits_for_person.is_some()), "{sending:?}");
    }
}

#[test]
fn what_an_agent_or_muster_sent_back_is_still_the_agents_to_settle() {
    let by_muster = Stage::AgentApproved.with(|state| state.send_back().unwrap());
    for mut state in [Stage::SentBack.state(), Stage::InReview.after(Action::Reopen, Who::Lead), by_muster] {
        hand_in_again(&mut state);
        assert!(approve(&mut state, Who::Reviewer, ORDINARY));
    }
}

#[test]
fn the_persons_approval_answers_their_request_for_changes() {
    let mut state = Stage::InReview.after(Action::RequestChanges, Who::Person);
    hand_in_again(&mut state);
    assert!(approve(&mut state, Who::Person, ORDINARY));
    state.check_approvals(&content('e', 'b'), false);
    assert!(approve(&mut state, Who::Reviewer, ORDINARY));
}

#[test]
fn only_auto_merge_sends_on_what_agents_alone_have_approved() {
    #[rustfmt::skip]
    let cases = [
        // stage                auto_merge  pull request  queued
        (Stage::AgentApproved,  false,      true,         false),
        (Stage::AgentApproved,  true,       false,        true),
        (Stage::AgentApproved,  true,       true,         true),
        (Stage::PersonApproved, false,      false,        false),
        (Stage::PersonApproved, false,      true,         true),
        (Stage::InReview,       true,       true,         false),
        (Stage::Merged,         true,       true,         false),
    ];
    for case @ (stage, auto_merge, has_pull_request, is_queued) in cases {
        assert_eq!(queues_merge(&stage.state(), auto_merge, has_pull_request), is_queued, "{case:?}");
    }
}

#[test]
fn a_closed_task_reopens_where_it_was_but_with_no_approval() {
    for stage in Stage::ALL.into_iter().filter(|stage| stage.state().is_open()) {
        let mut state = stage.after(Action::Close, Who::Person);
        assert_eq!(act(&mut state, Action::Reopen, Who::Lead), Err(Refusal::NotPermitted(Action::Reopen)));
        act(&mut state, Action::Reopen, Who::Person).unwrap();
        let was_approved = Place::of(&stage.state()) == Place::APPROVED;
        assert_eq!(state, if was_approved { Stage::InReview } else { stage }.state(), "{stage:?}");
    }
}
