use muster_domain::RepoPath;
use muster_domain::evidence::HunkVerdict::*;
use muster_domain::text::Text;
use muster_reading::{Function, Outline};

use super::*;

#[test]
fn only_source_is_tried() {
    let skipped = [
        ("tests/a.py", "a = 1\n", "a = 2\n"),
        ("README.md", "a\n", "b\n"),
        (".github/workflows/ci.yml", "a: 1\n", "a: 2\n"),
        ("a.py", "a = 1\n", "a = 1  # Why\n\n"),
        ("a.py", "def f():\n    return 1\n", "def f():\n    'Why.'\n    return 1\n"),
        ("a.js", "f(a,b);\n", "f(a, b);\n"),
        ("a.sh", "f\n", "# Why\nf\n"),
        ("a.rs", "fn f() {}\n", "fn f() {}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n}\n"),
    ];
    for file in skipped {
        assert_eq!(verdicts(&inquiry(&[file], |_| panic!("{file:?} needs no run"))), [Skipped], "{file:?}");
    }
    let tried = [
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py", "a = '''\nb\n'''\n", "a = '''\nb\n\n'''\n"),
        ("a.js", "a();\nb();\nc();\n", "a();\n/*\nb();\n*/\nc();\n"),
        ("a.sh", "#!/bin/sh\n", "#!/bin/bash\n"),
        ("a.json", "1\n", "2\n"),
    ];
    for file in tried {
        assert!(
            verdicts(&inquiry(&[file], |_| exits(true, ""))).iter().all(|it| *it == Unpinned),
            "{file:?}"
        );
    }
}

#[test]
fn a_test_stays_when_the_source_in_the_same_hunk_is_taken_out() {
    let new = "fn a() {}\nfn b() -> u8 {\n    1\n}\n#[test]\nfn b_is_one() {\n    assert_eq!(b(), 1);\n}\n";
    let results =
        inquiry(&[("a.rs", "fn a() {}\n", new)], |run| match (run.has("b_is_one"), run.has("fn b()")) {
            (true, false) => exits(false, "error: could not compile `a`"),
            (has_test, _) => exits(!has_test || run.has("    1\n"), ""),
        });
    assert_eq!(verdicts(&results), [Structural]);
    assert_eq!(
        Vec::from_iter(results.hunks[0].functions.iter().map(|it| (&*it.name, it.verdict))),
        [("b", Pinned)]
    );
    assert_eq!((&*results.tests[0].name, results.tests[0].fails_on_base), ("b_is_one", Some(true)));
}

#[test]
fn an_emptied_function_still_parses_and_returns_its_type() {
    let cases = [
        ("a.py", "def f(a):\n    def g(): a()\n    return g\n", "def f(a):\n    pass\n"),
        ("a.js", "export const f = (a) => a + 1;", "export const f = (a) => {};"),
        (
            "a.ts",
            "class A { f(): number { return 1; } }",
            "class A { f(): number { return undefined as never; } }",
        ),
        ("a.rs", "fn f() -> io::Result<u8> { g() }", "fn f() -> io::Result<u8> { Ok(Default::default()) }"),
        (
            "a.go",
            "package a\nfunc f() (int, error) { return g() }\n",
            "package a\nfunc f() (int, error) { return *new(int), *new(error) }\n",
        ),
        ("A.java", "class A { String f() { return g(); } }", "class A { String f() { return null; } }"),
        ("a.c", "void *f(void) { return g(); }", "void *f(void) { return 0; }"),
    ];
    for (path, source, expected) in cases {
        let (path, text) = (RepoPath::new(path), Text::new(source.as_bytes()));
        let [function] = &Outline::of(&path, &text).unwrap().functions[..] else { panic!("{source}") };
        assert_eq!(
            (&*function.name, str::from_utf8(&Function::emptied_in(&[function], &text)).unwrap()),
            ("f", expected)
        );
        assert!(Outline::of(&path, &Text::new(expected.as_bytes())).is_some(), "{expected}");
    }
}
