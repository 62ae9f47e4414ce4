use super::*;
use crate::mark::Decision;
use crate::{ObjectId, RevisionNumber};

const MINUTE: Timestamp = 60_000;

#[test]
fn an_absence_is_a_pause_of_a_quarter_of_an_hour_and_is_told_for_as_long() {
    let cases: [(&[i64], _); 6] = [
        (&[5, 14, 28], None),
        (&[5, 60], Some((5, 60))),
        (&[5, 60, 74], Some((5, 60))),
        (&[5, 60, 70, 80], None),
        (&[5, 60, 61, 200], Some((5, 200))),
        (&[5, 60, 70, 80, 200], Some((80, 200))),
    ];
    for (minutes, expected) in cases {
        let mut presence = Presence::default();
        minutes.iter().for_each(|minute| presence.note(minute * MINUTE));
        assert_eq!(
            presence.absence().map(|(from, to)| (from / MINUTE, to / MINUTE)),
            expected,
            "{minutes:?}"
        );
    }
}

#[test]
fn a_dismissed_absence_is_not_told_again() {
    let mut presence = Presence::default();
    presence.note(60 * MINUTE);
    presence.dismiss();
    assert_eq!(presence.absence(), None);
    presence.note(90 * MINUTE);
    assert_eq!(presence.absence(), Some((60 * MINUTE, 90 * MINUTE)));
}

#[test]
fn a_story_has_the_last_milestone_and_each_setback_with_its_reason() {
    let revision = RevisionNumber(1);
    let completed = ("dev", Happening::Completed { revision });
    let sent_back = |by| (by, Happening::ChangesRequested { revision, taken_out: 0 });
    let request = ("rev", Happening::Commented { comment: CommentId(1) });
    let reason = Some("Too broad".to_owned());
    let rejected =
        ("rev", Happening::Decided { decision: Decision::Rejected, hunks: 1, files: Vec::new(), reason });
    let failed = ("muster", Happening::ChecksEnded { revision, failure: Some("test failed".to_owned()) });
    let turn = ("dev", Happening::TurnStarted { turn: 2, own_turn: None });
    let merged = (PERSON, Happening::Merged { commit: ObjectId::none(), target: "main".to_owned() });

    let cases: [(&[_], _, &[_]); 7] = [
        (&[&completed], Some(Milestone::Completed), &[]),
        (&[&completed, &merged], Some(Milestone::Merged), &[]),
        (&[&completed, &sent_back(PERSON)], None, &[]),
        (&[&completed, &rejected, &sent_back("rev")], None, &[("rev", "Too broad")]),
        (
            &[&rejected, &sent_back("rev"), &request, &completed],
            Some(Milestone::Completed),
            &[("rev", "Add a test")],
        ),
        (&[&completed, &failed], Some(Milestone::Completed), &[]),
        (&[&completed, &failed, &turn], None, &[("muster", "test failed")]),
    ];
    for (row, (events, reached, setbacks)) in cases.into_iter().enumerate() {
        let story =
            Story::of(events.iter().map(|(actor, what)| (*actor, what)), |_| Some("Add a test".to_owned()));
        let told = Vec::from_iter(story.setbacks.iter().map(|it| (&*it.by, it.reason.as_deref().unwrap())));
        assert_eq!((story.reached, &*told), (reached, setbacks), "row {row}");
    }
}
