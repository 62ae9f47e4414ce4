use muster_domain::aids::NameRole::*;

use super::*;

#[test]
fn flagged_files_come_first_then_definitions_with_their_tests_and_generated_files_last() {
    let files = changes(&[
        ("app.py", "", "upload(1)\n"),
        ("build.lock", "", "a\n"),
        ("net/backoff.py", "", "def wait():\n    pass\n"),
        ("net/upload.py", "", "def upload(file):\n    wait()\n"),
        ("tests/test_backoff.py", "", "assert True\n"),
        ("tests/test_other.py", "", "assert upload(2)\n"),
        ("z.env", "", "A=1\n"),
    ]);
    let only = |path: &str| [RepoPath::new(path)].into();
    let flags = Flags { read_first: only("z.env"), generated: only("build.lock"), ..Flags::default() };
    assert_eq!(
        Reader::default().analyse(&files, &flags).reading.order.join(" "),
        "z.env net/backoff.py tests/test_backoff.py net/upload.py tests/test_other.py app.py build.lock"
    );
}

#[test]
fn edited_and_removed_functions_are_listed_and_new_ones_are_not() {
    let before = "def same():\n    a()\ndef gone():\n    b()\ndef kept():\n    c()\ndef longer():\n    d()\n";
    let after =
        "def new():\n    z()\ndef same():\n    a()\ndef kept():\n    c( )\ndef longer():\n    d()\n    e()\n";
    let functions = analyse(&[("a.py", before, after)]).functions;
    assert_eq!(
        Vec::from_iter(functions.iter().map(|it| (&*it.name, it.removed))),
        [("gone", true), ("longer", false)]
    );
}

#[test]
fn each_language_tells_a_definition_from_a_call_and_a_mention() {
    for (path, text) in [
        ("a.rs", "fn load() {}\nfn b() { load(); }\n// load\nfn reload() {}\n"),
        ("a.py", "def load(): pass\nload()\n'load'\n"),
        ("a.js", "const load = () => 1;\nload();\n// load\n"),
        ("a.ts", "function load(): void {}\na.load();\n// load\n"),
        ("a.go", "package a; func load() {}\nfunc b() { load() }\n// load\n"),
        ("A.java", "class A { void load() {}\nvoid b() { load(); }\n/* load */ }\n"),
        ("a.c", "int *load(void) { return 0; }\nvoid b() { load(); }\n// load\n"),
        ("a.cpp", "void A::load() {}\nvoid b() { load(); }\n// load\n"),
    ] {
        let found = Reader::default().occurrences(
            "load",
            &RepoPath::new(path),
            &blob_id(text),
            &Text::new(text.as_bytes()),
        );
        assert_eq!(Vec::from_iter(found), [(0, Definition), (1, Call), (2, Mention)], "{path}");
    }
}
