use super::*;

const PLAIN: Draft = Draft {
    number: TaskNumber(7),
    last_number: TaskNumber(9),
    title: "Retry uploads",
    description: "",
    result: "",
    originals: &[],
    has_rejections: false,
    is_partial: false,
};

fn squashed(draft: &Draft) -> String {
    draft.message(MergeMethod::Squash)
}

fn original(name: &str, message: &str) -> Original {
    let author =
        Author { name: name.to_owned(), email: format!("{name}@example.com"), date: "0 +0000".to_owned() };
    Original { author, message: message.to_owned() }
}

#[test]
fn a_message_has_the_task_its_result_and_a_trailer() {
    assert_eq!(squashed(&PLAIN), "Retry uploads\n\nMuster-Task: 7");
    let draft =
        Draft { description: "## Why\nThey fail.\n---\nFixes #2819", result: "Tries thrice.", ..PLAIN };
    assert_eq!(
        squashed(&draft),
        "Retry uploads\n\nWhy\nThey fail.\nFixes #2819\n\nTries thrice.\n\nMuster-Task: 7"
    );
}

#[test]
fn no_task_reads_as_an_issue_and_no_issue_as_a_task() {
    let cases = [
        ("Follows #3 (Parse), see #10.", "Follows task 3 (Parse), see #10."),
        ("After task #3, tasks #4 and #5", "After task 3, tasks 4 and 5"),
        ("Fixes #3, #4 and #5 but not #6", "Fixes #3, #4 and #5 but not task 6"),
        ("As issue #3 says. #3 is old.", "As issue #3 says. #3 is old."),
        ("Like #1/#2", "Like task 1/task 2"),
        ("team/tool#3, a.html#3, &#3; #3fa #003", "team/tool#3, a.html#3, &#3; #3fa #003"),
    ];
    for (text, expected) in cases {
        assert_eq!(for_a_forge(text, PLAIN.last_number), expected);
    }
    let draft = Draft { description: "For issue #3.", result: "Closes #7. Fixes #3.", ..PLAIN };
    assert!(squashed(&draft).contains("\nCloses task 7. Fixes #3.\n"));
}

#[test]
fn a_long_text_is_wrapped_and_cut_but_loses_no_reference() {
    let description = format!("{}Fixes #2819, as in team/tool#4.", "Some more words. ".repeat(200));
    let message = squashed(&Draft { description: &description, ..PLAIN });
    assert!(message.ends_with("[…]\n\nFixes #2819\nRefs team/tool#4\n\nMuster-Task: 7"), "{message}");
    assert!(message.lines().all(|line| line.chars().count() <= 72));
    for length in 55..75 {
        let description = format!("{} fixes #2819", "x".repeat(length));
        assert!(squashed(&Draft { description: &description, ..PLAIN }).contains("fixes #2819"));
    }
}

#[test]
fn a_part_of_the_work_closes_no_issue() {
    let draft = Draft { title: "Fix #40", description: "Closes #41", is_partial: true, ..PLAIN };
    assert_eq!(squashed(&draft), "Work on #40 (in part)\n\nRefs #40\nRefs #41\n\nMuster-Task: 7");
}

#[test]
fn a_key_that_the_result_quotes_stays_out() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let result = format!("It signs in.\nIt uses {key} for that.");
    let message = squashed(&Draft { result: &result, has_rejections: true, ..PLAIN });
    assert!(!message.contains(&key) && message.contains(LEFT_OUT), "{message}");
}

#[test]
fn every_author_is_credited_once_and_their_messages_are_kept() {
    let originals = [
        original("ann", "Parse it\n\nSee #3.\n\nco-authored-by: cy <cy@example.com>"),
        original("bo", "Test it"),
        original("ann", "Tidy"),
    ];
    let credits = "Co-authored-by: cy <cy@example.com>\nCo-authored-by: bo <bo@example.com>";
    let message = squashed(&Draft { originals: &originals, ..PLAIN });
    assert_eq!(
        message,
        format!("Retry uploads\n\n* Parse it\n\nSee #3.\n\n* Test it\n\n* Tidy\n\nMuster-Task: 7\n{credits}")
    );
    assert_eq!(author(&originals).unwrap().name, "ann");
    assert_eq!(with_credits(&message, &originals), message);
    assert_eq!(with_credits("fix: mine", &originals), format!("fix: mine\n\n{credits}"));
}
