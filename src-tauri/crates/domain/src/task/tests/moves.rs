use super::*;
use crate::lifecycle::Action;
use crate::lifecycle::Column::{Approved, Completed, InProgress, NeedsFix, Review, Todo};

#[test]
fn a_move_is_an_action_or_has_a_reason() {
    let completed = || completed(&Policy::default());
    let cases = [
        (pending(), InProgress, Ok(Action::Start)),
        (pending(), Approved, Err("can't review a task that is still to do")),
        (running(), Completed, Err("the task's agent is working")),
        (running(), Todo, Err("a task doesn't go back to To do")),
        (completed(), InProgress, Ok(Action::Reopen)),
        (completed(), Review, Ok(Action::RequestReview)),
        (completed(), Approved, Ok(Action::Approve)),
        (approved(), NeedsFix, Ok(Action::RequestChanges)),
        (approved(), Completed, Err("a task doesn't go back to Completed once its review has begun")),
        (queued(), NeedsFix, Err("the task is in the merge queue")),
    ];
    for (task, to, expected) in cases {
        let found = task.action_for_move(to, &Actor::Person, &[]).map_err(|refusal| refusal.to_string());
        assert_eq!(found, expected.map_err(str::to_owned), "{:?} to {to:?}", task.state.column());
    }
    let blockers = vec![TaskNumber(7)];
    assert_eq!(
        pending().action_for_move(InProgress, &Actor::Person, &blockers),
        Err(Refusal::Blocked(blockers))
    );
}
