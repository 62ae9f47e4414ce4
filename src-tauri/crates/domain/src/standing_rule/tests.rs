use super::StandingRule;
use super::file::{PATH, RulesFile};
use crate::audit;
use crate::test_changes::changes;

fn rule(text: &str, pattern: Option<&str>, paths: &[&str]) -> StandingRule {
    StandingRule::new(text, pattern, &Vec::from_iter(paths.iter().map(ToString::to_string))).unwrap()
}

fn ids(text: &str) -> Vec<String> {
    RulesFile::parse(text).unwrap().rules().map(StandingRule::id).collect()
}

#[test]
fn a_file_reads_the_same_however_it_is_typed() {
    let expected =
        [rule("Leave no TODO here.", Some(r"\bTODO\b"), &["src/**"]), rule("Be brief.", None, &[])];
    for text in [
        "# Rules\n\n- Leave no TODO here.\n  - pattern: `\\bTODO\\b`\n  - path: `src/**`\n- Be brief.\n",
        "\u{feff}# Rules\r\n* Leave no\r\n  TODO here.\r\n\t* Pattern: \\bTODO\\b \r\n\t* Paths: src/**\r\n* Be brief.",
        "- Leave no TODO here.\n  - **Patterns:** \\bTODO\\b\n  - **path**: src/**\n- Be brief.\n  - path: .\n",
        "1. Leave no TODO here.\n   pattern: \\bTODO\\b\n   path: src/**\n2. Be brief.\n3.\n",
        "- Leave no TODO here.\n- pattern: `\\bTODO\\b`\n- path: `src/**`\n\n## Prose\n\n- Be brief.\n",
        "<!-- Ours -->\n\nLeave no TODO here.\npattern: \\bTODO\\b\npath: src/**\n\nBe brief.\n",
    ] {
        assert_eq!(ids(text), expected.each_ref().map(StandingRule::id), "{text:?}");
    }
}

#[test]
fn a_fault_names_the_line_of_its_rule() {
    for (settings, cause) in [
        ("  - pattern: `f(`", "the pattern is not valid"),
        ("  - pattern: a\n  - pattern: b", "the rule has more than one pattern"),
        ("  - path: src/[", "error parsing glob"),
        ("  - paths: src, docs", "give each path a line of its own"),
        ("- Paths: always use forward slashes", "give each path a line of its own"),
        ("  - paths: `src`, `docs`", "a pattern or a path needs one value"),
        ("  - pattern: `TODO` (upper case)", "a pattern or a path needs one value"),
        ("  - pattern:\n    TODO", "a pattern or a path needs one value"),
        (
            "  - No unwrap\n    - pattern: unwrap\n  - Be brief\n    - path: docs",
            "a rule with a pattern or a path can't",
        ),
    ] {
        let fault = RulesFile::parse(&format!("- Fine\n\n- Broken\n{settings}")).err().unwrap().to_string();
        assert!(fault.starts_with(&format!("line 3: {cause}")), "{fault}");
    }
}

#[test]
fn a_setting_under_a_heading_narrows_no_earlier_rule() {
    let fault = RulesFile::parse("- Fine\n\n## Docs\n\npath: docs\n").err().unwrap();
    assert_eq!(fault.to_string(), "line 5: the rule is empty");
}

#[test]
fn an_added_rule_is_read_back_and_its_removal_leaves_the_rest() {
    let own = "# Ours\r\n\r\n<!-- Keep this -->\r\n\r\n* First\r\n";
    let file = RulesFile::parse(own).unwrap();
    for pattern in ["a|b", "`", "``x`", " $", "^ ", " a ", r"\*\*<b>", "看板"] {
        let new = rule("# Two\nlines, with `code`", Some(pattern), &["*.rs", "docs/"]);
        let text = file.adding(&new).unwrap();
        assert_eq!(ids(&text), [ids(own)[0].clone(), new.id()]);
        assert!(!text.replace("\r\n", "").contains('\n'), "{text:?}");

        let longer = RulesFile::parse(&text).unwrap();
        assert_eq!(longer.adding(&new).unwrap(), text);
        assert_eq!(longer.removing(&new.id()).unwrap().trim_end(), own.trim_end());
        assert_eq!(file.removing(&new.id()), None);
    }
}

#[test]
fn a_rule_that_would_be_read_as_something_else_is_refused() {
    for (own, text) in [("- First\n", "pattern: x"), ("<!-- never closed\n", "Be brief.")] {
        assert!(RulesFile::parse(own).unwrap().adding(&rule(text, None, &[])).is_err(), "{text}");
    }
}

#[test]
fn a_pattern_is_held_against_the_added_lines_of_its_paths() {
    let rules = [rule("No TODO", Some("TODO$"), &["./src/", "*.md"]), rule("Be brief.", None, &[])];
    let (files, _) = changes(&[
        ("src/deep/new.rs", "", "fine\r\n// TODO\r\n"),
        ("src/old.rs", "// TODO\n", "// TODO\nfine\n"),
        ("src2/new.rs", "", "// TODO\n"),
        ("docs/guide.md", "", "TODO"),
        (PATH, "", "- No TODO\n"),
    ]);
    let found = audit::standing_rules::breaches(&files, &rules);
    let mut places =
        Vec::from_iter(found.iter().map(|it| (it.path.as_ref().unwrap().to_string(), it.line.unwrap())));
    places.sort();
    assert_eq!(places, [("docs/guide.md".to_owned(), 1), ("src/deep/new.rs".to_owned(), 2)]);
}

#[test]
fn waiving_one_rule_on_a_line_leaves_another() {
    let rules = [rule("No a", Some("a"), &[]), rule("No b", Some("b"), &[])];
    let found = audit::standing_rules::breaches(&changes(&[("f", "", "ab\n")]).0, &rules);
    assert_ne!(found[0].id, found[1].id);
}
