//! Every state, action and actor. What [`TRANSITIONS`] doesn't list must be refused.

mod autonomy;
mod conditions;
mod stage;

use self::stage::Stage::{self, *};
use self::stage::Who::{self, *};
use self::stage::{Place, act};
use super::Action::{self, *};
use crate::{Explain, Refusal};

const ANYONE: &[Who] = &[Person, Owner, OwningLead, Lead, Reviewer, Bystander];
const IN_CHARGE: &[Who] = &[Person, Owner, OwningLead, Lead];
const OWNERS: &[Who] = &[Person, Owner, OwningLead];
const LEADS: &[Who] = &[Person, OwningLead, Lead];
const JUDGES: &[Who] = &[Person, Lead, Reviewer];
const PERSON: &[Who] = &[Person];

#[rustfmt::skip]
const TRANSITIONS: &[(Action, &[Stage], &[Who], Place)] = &[
    // action        from                                          who        to
    (Start,          &[Todo, Working, Reported],                   IN_CHARGE, Place::IN_PROGRESS),
    (Start,          &[SentBack, Edited, Answered],                IN_CHARGE, Place::NEEDS_FIX),

    (Complete,       &[Working],                                   PERSON,    Place::COMPLETED),
    (Complete,       &[Reported],                                  OWNERS,    Place::COMPLETED),
    (Complete,       &[SentBack],                                  PERSON,    Place::UNFIXED),
    (Complete,       &[Edited, FixedLate],                         PERSON,    Place::REVIEW),
    (Complete,       &[Answered],                                  OWNERS,    Place::REVIEW),

    (Reopen,         &[Completed, InReview, AgentApproved],        LEADS,     Place::IN_PROGRESS),
    // An agent can't undo the person's decision.
    (Reopen,         &[PersonApproved],                            PERSON,    Place::IN_PROGRESS),
    (Reopen,         &[Closed],                                    PERSON,    Place::REVIEW),

    (RequestReview,  &[Completed, Edited, Answered, FixedLate],    ANYONE,    Place::REVIEW),

    (RequestChanges, &[InReview],                                  JUDGES,    Place::NEEDS_FIX),
    (RequestChanges, &[Completed, AgentApproved, PersonApproved],  PERSON,    Place::NEEDS_FIX),

    (Approve,        &[InReview],                                  JUDGES,    Place::APPROVED),
    (Approve,        &[Completed, Edited, Answered, FixedLate],    PERSON,    Place::APPROVED),

    (Merge,          &[AgentApproved, PersonApproved],             PERSON,    Place::Merged),

    (Close,          &[Todo, Working, Reported, Completed],        PERSON,    Place::Closed),
    (Close,          &[SentBack, Edited, Answered],                PERSON,    Place::Closed),
    (Close,          &[Unfixed, FixedLate, InReview],              PERSON,    Place::Closed),
    (Close,          &[AgentApproved, PersonApproved],             PERSON,    Place::Closed),

    (Delete,         &[Todo, Working, Reported, Completed],        IN_CHARGE, Place::Deleted),
    (Delete,         &[SentBack, Edited, Answered],                IN_CHARGE, Place::Deleted),
    (Delete,         &[Unfixed, FixedLate, InReview],              IN_CHARGE, Place::Deleted),
    (Delete,         &[AgentApproved, Merged, Closed],             IN_CHARGE, Place::Deleted),
    (Delete,         &[PersonApproved],                            PERSON,    Place::Deleted),

    (Restore,        &[DeletedInReview],                           IN_CHARGE, Place::REVIEW),
];

fn listed(stage: Stage, action: Action, who: Who) -> Option<Place> {
    let row =
        TRANSITIONS.iter().find(|row| row.0 == action && row.1.contains(&stage) && row.2.contains(&who));
    row.map(|row| row.3)
}

fn every_case() -> impl Iterator<Item = (Stage, Action, Who)> {
    let pairs = Stage::ALL.into_iter().flat_map(|stage| Action::ALL.map(|action| (stage, action)));
    pairs.flat_map(|(stage, action)| ANYONE.iter().map(move |&who| (stage, action, who)))
}

#[test]
fn a_task_moves_as_the_table_says_and_in_no_other_way() {
    let mismatches = every_case().filter_map(|(stage, action, who)| {
        let mut state = stage.state();
        let reached = act(&mut state, action, who).ok().map(|()| Place::of(&state));
        let expected = listed(stage, action, who);
        (reached != expected)
            .then(|| format!("{stage:?}, {action:?}, {who:?}: {reached:?}, not {expected:?}"))
    });
    assert_eq!(mismatches.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn a_refusal_changes_nothing_and_gives_a_next_step() {
    for case @ (stage, action, who) in every_case().filter(|&(s, a, w)| listed(s, a, w).is_none()) {
        let mut state = stage.state();
        let refusal = act(&mut state, action, who).unwrap_err();
        assert_eq!(state, stage.state(), "{case:?}");
        assert!(!refusal.hint().is_empty(), "{case:?}");
    }
}

#[test]
fn the_actions_on_offer_are_those_of_the_table() {
    for case @ (stage, action, who) in every_case() {
        let offered = stage.state().permits(action, &who.actor()).is_ok();
        assert_eq!(offered, listed(stage, action, who).is_some(), "{case:?}");
    }
}

#[test]
fn a_refusal_names_the_real_obstacle() {
    let illegal =
        |action, stage: Stage| Refusal::IllegalTransition { action, column: stage.state().column() };
    #[rustfmt::skip]
    let cases = [
        (Todo,            Complete,       Person,     illegal(Complete, Todo)),
        (InReview,        Merge,          Person,     illegal(Merge, InReview)),
        (Unfixed,         Reopen,         Person,     illegal(Reopen, Unfixed)),
        (Todo,            Start,          Bystander,  Refusal::NotPermitted(Start)),
        (InReview,        Approve,        Bystander,  Refusal::NotPermitted(Approve)),
        (AgentApproved,   Merge,          Lead,       Refusal::NotPermitted(Merge)),
        (InReview,        Approve,        Owner,      Refusal::OwnWork),
        (InReview,        Approve,        OwningLead, Refusal::OwnWork),
        (Working,         Complete,       Owner,      Refusal::NoResult),
        (Edited,          Complete,       Owner,      Refusal::NoResult),
        (SentBack,        Approve,        Person,     Refusal::NoUpdate),
        (Unfixed,         RequestReview,  Owner,      Refusal::NoUpdate),
        (Merged,          RequestChanges, Person,     Refusal::Merged),
        (Closed,          Approve,        Person,     Refusal::Closed),
        (DeletedInReview, Approve,        Person,     Refusal::Deleted),
        (InReview,        Restore,        Person,     Refusal::NotDeleted),
    ];
    for (stage, action, who, refusal) in cases {
        assert_eq!(act(&mut stage.state(), action, who), Err(refusal), "{stage:?}, {action:?}, {who:?}");
    }
}

#[test]
fn the_column_follows_from_status_and_review_state() {
    use super::Column;
    let columns: [(Column, &[Stage]); 6] = [
        (Column::Todo, &[Todo]),
        (Column::InProgress, &[Working, Reported]),
        (Column::Completed, &[Completed]),
        (Column::Review, &[InReview]),
        (Column::NeedsFix, &[SentBack, Edited, Answered, Unfixed, FixedLate]),
        (Column::Approved, &[AgentApproved, PersonApproved, Merged]),
    ];
    for (column, stages) in columns {
        for stage in stages {
            assert_eq!(stage.state().column(), column, "{stage:?}");
        }
    }
}
