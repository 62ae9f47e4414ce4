use super::*;

const KEPT: &str = "def kept():\n    return 0\n";
const TOTAL: &str = "def total(items):\n    result = 0\n    for item in items:\n        result += item.price\n    return result\n";

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

fn move_total_to(after: &str) -> Analysis {
    analyse(&[("a.py", format!("{KEPT}\n{TOTAL}").as_str(), KEPT), ("b.py", "", after)])
}

#[test]
fn a_definition_that_moves_into_a_new_file_is_folded_at_both_ends() {
    let analysis = move_total_to(TOTAL);
    assert_eq!((sizes(&analysis), analysis.reading.lines_to_read), (vec![(GroupKind::Moved, 2)], 0));
    assert_eq!(analysis.groups[0].label, "`total` moved from a.py to b.py");
}

#[test]
fn a_new_file_that_has_more_is_no_member_and_only_the_rest_of_it_is_read() {
    let analysis = move_total_to(&format!("import os\n{TOTAL}"));
    assert_eq!((sizes(&analysis), analysis.reading.lines_to_read), (vec![(GroupKind::Moved, 1)], 1));
}

#[test]
fn an_edit_on_the_way_is_shown_alone_and_keeps_both_ends_out_of_the_group() {
    let analysis = move_total_to(&TOTAL.replace("+=", "-="));
    let [edit] = &analysis.groups[0].moves[0].edits[..] else { panic!("{analysis:?}") };
    assert_eq!(
        (edit.line, edit.removed.trim(), edit.added.trim()),
        (4, "result += item.price", "result -= item.price")
    );
    // The third is the blank line before it.
    assert_eq!((sizes(&analysis), analysis.reading.lines_to_read), (vec![(GroupKind::Moved, 0)], 3));

    let reblocked = move_total_to(&TOTAL.replace("    return", "        return"));
    assert_eq!(
        (sizes(&reblocked), reblocked.groups[0].moves[0].edits.len()),
        (vec![(GroupKind::Moved, 0)], 1)
    );
}

#[test]
fn a_change_of_scope_and_of_indentation_is_said() {
    let label = &move_total_to(&format!("class Cart:\n{}", indented(TOTAL))).groups[0].label;
    assert!(
        label.ends_with(". The indentation changes. The scope changes from the top level to `class Cart`"),
        "{label}"
    );
}

#[test]
fn what_may_behave_otherwise_in_its_new_place_is_not_folded() {
    let steps = "first_step(one)\nsecond_step(two)\nthird_step(three)\n";
    let others = "a()\nb()\nc()\nd()\n";
    let function = "fn check(user: &User) {\n    assert!(user.is_admin);\n}\n";
    let fields = "    alpha_field: u8,\n    beta_field: u8,\n    gamma_field: u8,\n";
    let rest = "    a: u8,\n    b: u8,\n    c: u8,\n    d: u8,\n";
    for (path, before, after) in [
        ("a.py", format!("{steps}{others}"), format!("{others}{steps}")),
        ("a.sh", format!("{steps}{others}"), format!("{others}{steps}")),
        ("a.py", format!("DEBUG = False\n{others}"), format!("{others}DEBUG = False\n")),
        (
            "a.py",
            format!("@route('/')\ndef a(): pass\n{others}"),
            format!("{others}@route('/')\ndef a(): pass\n"),
        ),
        ("a.py", format!("def kept(): pass\n{KEPT}{others}"), format!("{KEPT}{others}def kept(): pass\n")),
        ("a.js", format!("const a = start();\n{others}"), format!("{others}const a = start();\n")),
        ("a.rs", format!("struct A {{\n{fields}{rest}}}\n"), format!("struct A {{\n{rest}{fields}}}\n")),
        (
            "a.py",
            format!("class A:\n    x = 1\n{}", indented(TOTAL)),
            format!("class A:\n    x = 1\n{TOTAL}"),
        ),
    ] {
        assert_nothing_is_folded(&analyse(&[(path, &before, &after)]), &after);
    }
    let from_under_an_attribute = [
        ("a.rs", format!("#[cfg(test)]\n{function}fn b() {{}}\n"), "#[cfg(test)]\nfn b() {}\n"),
        ("b.rs", String::new(), function),
    ];
    assert_nothing_is_folded(&analyse(&from_under_an_attribute), function);
}

#[test]
fn a_test_that_leaves_the_tests_is_not_folded() {
    assert_nothing_is_folded(&analyse(&[("tests/test_a.py", TOTAL, ""), ("util.py", "", TOTAL)]), "");
}

#[test]
fn a_short_function_that_is_exported_on_the_way_has_moved() {
    let function = "function b(x) {\n  return x;\n}\n";
    let analysis = analyse(&[("a.js", function, ""), ("b.js", "", &format!("export {function}"))]);
    assert_eq!(analysis.groups[0].moves[0].edits[0].added, "export function b(x) {\n");
}

#[test]
fn an_attribute_or_an_access_specifier_is_part_of_the_scope() {
    let (unix, windows) = ("#[cfg(unix)]\nmod imp {\n", "#[cfg(windows)]\nmod imp {\n");
    let (public, private) = ("class A {\npublic:\n", "class A {\nprivate:\n");
    for (extension, before, after, member, end) in
        [("rs", unix, windows, "    fn a() {}\n", "}\n"), ("cpp", public, private, "  void a() {}\n", "};\n")]
    {
        let from = (format!("a.{extension}"), format!("{before}{member}{end}"), format!("{before}{end}"));
        let to = (format!("b.{extension}"), format!("{after}{end}"), format!("{after}{member}{end}"));
        assert!(analyse(&[from, to]).groups[0].label.contains("The scope changes"), "{extension}");
    }
}

#[test]
fn reindenting_a_string_on_the_way_is_an_edit() {
    let text = "def query():\n    one = 1\n    two = 2\n    return '''\n    select\n    '''\n";
    let analysis = analyse(&[
        ("a.py", format!("{KEPT}{text}"), KEPT.to_owned()),
        ("b.py", String::new(), format!("class B:\n{}", indented(text))),
    ]);
    assert_eq!(analysis.groups[0].moves[0].edits[0].added, "        select\n        '''\n");
}

#[test]
fn a_second_copy_is_read() {
    let analysis = analyse(&[("a.py", TOTAL, ""), ("b.py", "", TOTAL), ("c.py", "", TOTAL)]);
    assert_eq!((sizes(&analysis), analysis.reading.lines_to_read), (vec![(GroupKind::Moved, 2)], 5));
}

#[test]
fn other_text_moves_if_it_is_exactly_the_same() {
    let paragraph = "The first sentence.\nThe second sentence.\nThe third.\n";
    let from = ("a.md", format!("# A\n{paragraph}"), "# A\n".to_owned());
    let to = |text: &str| ("b.md", "# B\n".to_owned(), format!("# B\n{text}"));
    assert_eq!(sizes(&analyse(&[from.clone(), to(paragraph)])), [(GroupKind::Moved, 2)]);
    assert_nothing_is_folded(&analyse(&[from, to(&indented(paragraph))]), "indented");
}
