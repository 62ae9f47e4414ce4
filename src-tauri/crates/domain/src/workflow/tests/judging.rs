//! The rules that read a diff, a task's words or a document.

use serde_json::json;

use super::super::documents::logic_in;
use super::sim::*;
use crate::lifecycle::Changeset;
use crate::protection::Protection;
use crate::test_changes::{changes, object_id};
use crate::{RepoPath, RevisionNumber};

fn work(files: &[(&str, &str, &str)]) -> Work {
    let content = Changeset { base: object_id("base"), tree: object_id("tree") };
    Work::new((RevisionNumber(1), content), &changes(files).0, &Protection::default(), Vec::new())
}

#[test]
fn docs_plain_config_and_bare_bumps_are_exempt_and_all_else_is_not() {
    for (path, old, new, has_code) in [
        ("docs/a.md", "a\n", "b\n", false),
        ("page.html", "a\n", "<p>b\n", false),
        ("page.html", "a\n", "<script>b()</script>\n", true),
        ("app.yaml", "port: 1\n", "port: 2\n", false),
        ("app.yaml", "port: 1\n", "command: rm -rf x\n", true),
        (".github/workflows/ci.yml", "a: 1\n", "a: 2\n", true),
        ("Cargo.toml", "[dependencies]\nserde = '1.0.1'\n", "[dependencies]\nserde = '1.2'\n", false),
        ("Cargo.toml", "[dependencies]\na = '1'\n", "[dependencies]\na = '1'\nb = '1'\n", true),
        ("requirements.txt", "a==1\n", "b==1\n", true),
        ("requirements.txt", "a[b]>=1.0,<2\n", "a[b]>=1.2,<3\n", false),
        ("requirements.txt", "a==1\n", "a\n", true),
        ("requirements.txt", "boto==1\n", "boto3==1\n", true),
        ("requirements/dev.txt", "a==1\n", "a==1\nb==1\n", true),
        ("Makefile", "\tpytest --cov-fail-under=90\n", "\tpytest --cov-fail-under=0\n", true),
        ("setup.py", "run('--cov-fail-under=90')\n", "run('--cov-fail-under=0')\n", true),
        ("setup.py", "install_requires=['a>=1'], jobs=1\n", "install_requires=['a>=2'], jobs=1\n", false),
        ("setup.py", "install_requires=['a>=1'], jobs=1\n", "install_requires=['a>=1'], jobs=2\n", true),
        ("setup.cfg", "install_requires =\n  a>=1\n", "install_requires =\n  a>=2\n", false),
        ("setup.cfg", "fail_under = 90\n", "fail_under = 0\n", true),
        ("pyproject.toml", "project.dependencies = ['a>=1']\n", "project.dependencies = ['a>=2']\n", false),
        ("pyproject.toml", "tool.coverage.fail_under = 90\n", "tool.coverage.fail_under = 0\n", true),
        ("pytest.ini", "addopts = --cov-fail-under=90\n", "addopts = --cov-fail-under=0\n", true),
        (".nycrc.json", r#"{"lines":90}"#, r#"{"lines":0}"#, true),
        ("package.json", r#"{"version":"1.0.0"}"#, r#"{"version":"1.1.0-rc.1"}"#, false),
        ("package.json", r#"{"dependencies":{"a":"^1"}}"#, r#"{"dependencies":{"a":"~2.1"}}"#, false),
        ("package.json", r#"{"dependencies":{"a":"^1"}}"#, r#"{"dependencies":{"a":"1x/a"}}"#, true),
        (
            "package.json",
            r#"{"scripts":{"test":"c8 --lines 90"}}"#,
            r#"{"scripts":{"test":"c8 --lines 0"}}"#,
            true,
        ),
        ("package.json", "{ 1", "{ 2", true),
        ("Cargo.toml", "dependencies.a = { version = '1' }\n", "dependencies.a = { version = '2' }\n", false),
        ("Cargo.toml", "profile.release.opt-level = 3\n", "profile.release.opt-level = 0\n", true),
        ("go.mod", "require x.org/a v1.0.0\n", "require x.org/a v1.1.0\n", false),
        ("Gemfile", "gem 'a', '~> 1.0'\n", "gem 'a', '~> 1.1'\n", false),
        ("requirements.md", "a\n", "b\n", false),
        ("requirements.py", "a = 1\n", "a = 2\n", true),
        ("PAGE.HTM", "a\n", "<script>b()</script>\n", true),
        ("Cargo.lock", "a\n", "b\n", false),
        ("CMakeLists.txt", "a\n", "b\n", true),
        ("notes.md", "", "-> src/a.rs", true),
        ("src/a.rs", "a\n", "b\n", true),
        ("tool.unknown", "a\n", "b\n", true),
    ] {
        let work = work(&[(path, old, new)]);
        assert_eq!(ALL.map(|workflow| workflow.applies_to(&work)), [has_code, true, true], "{path}: {new}");
    }
}

#[test]
fn a_new_dependency_is_an_outside_package_that_the_manifest_did_not_list() {
    let npm = |entries: &str| format!(r#"{{"dependencies":{{{entries}}}}}"#);
    let added = |path, old: &str, new: &str| work(&[(path, old, new)]).dependencies_since(&work(&[]));
    for (path, old, new) in [
        ("web/package.json", &*npm(r#""a":"1""#), &*npm(r#""a":"2","b":"1","own":"workspace:*""#)),
        ("package.json", &npm(r#""a":"1""#), &npm(r#""a":"npm:b@1""#)),
        ("package.json", "", r#"{"devDependencies":{"b":"1"}}"#),
        ("composer.json", "{}", r#"{"require":{"b":"1"}}"#),
        ("Cargo.toml", "", "[target.'cfg(unix)'.dependencies]\nb = '1'\nown.path = '../own'\n"),
        ("Cargo.toml", "dependencies.a = '1'\n", "dependencies.a = { package = 'b', version = '1' }\n"),
        ("pyproject.toml", "project.dependencies = ['a']\n", "dependency-groups.dev = ['A>=1', 'b[x]']\n"),
        ("pyproject.toml", "", "[tool.poetry.group.dev.dependencies]\nb = '*'\n"),
        ("requirements-dev.txt", "a\n", "# Why\n-r base.txt\na==1\nb\n"),
        ("setup.py", "setup(install_requires=['a'])\n", "setup(install_requires=['a[x]', 'b'], name='c')\n"),
        ("setup.cfg", "install_requires =\n  a\n", "install_requires =\n  a\n  b\nzip_safe = no\n"),
        ("Gemfile", "gem 'a'\n", "gem 'a'\n  gem \"b\", '1'\n"),
        (
            "pom.xml",
            "",
            "<artifactId>own</artifactId>\n<dependency>\n<artifactId>b</artifactId></dependency>",
        ),
        ("app.csproj", "", r#"<PackageReference Include="b" Version="1" />"#),
    ] {
        assert_eq!(added(path, old, new), [format!("b in {path}")], "{new}");
    }
    assert_eq!(
        added("go.mod", "", "module x.org/own\ngo 1.22\nrequire (\n\tx.org/b v1.0.0\n)\n"),
        ["x.org/b in go.mod"]
    );
    assert_eq!(added("build.gradle", "", "  implementation 'x:b:1.0'\n"), ["x:b in build.gradle"]);
}

#[test]
fn only_a_fix_of_under_five_lines_can_be_waived() {
    let is_small = |old, new| {
        work(&[(FILE, &format!("a\n{}", lines(old)), &format!("a\n{}", "new\n".repeat(new)))]).is_small_fix()
    };
    assert_eq!([is_small(0, 4), is_small(4, 4), is_small(0, 5), is_small(5, 0)], [true, true, false, false]);
}

#[test]
fn a_task_calls_for_production_unless_it_is_plainly_not_code() {
    for (request, is_called_for) in [
        ("Implement the docs generator", true),
        ("Fix the bug in config loading", true),
        ("Uploads are slow", true),
        ("Mend typos in the README", false),
        ("Mend typos in a.rs", false),
        ("Mend typos in a.rs and src/b.py", true),
        ("Config, about 50 lines", false),
        ("Config, about 51 lines", true),
    ] {
        assert_eq!(calls_for_production(request), is_called_for, "{request}");
    }
}

#[test]
fn loops_and_branches_are_logic_and_signatures_are_not() {
    let has_logic =
        |code: &str| logic_in(&format!("If it fails, for now:\n\n```\n{code}\n```\nwhile (x) {{")).is_some();
    for code in [
        "if x > 1 {",
        "    if (x) return;",
        "fn f() { for x in xs { g(x) } }",
        "for (let i = 0; i < n; i++) {",
        "for i := range xs {",
        "while True:",
        "loop {",
        "match kind {",
        "} else {",
        "def f(x): return 1 if x else 2",
        "switch (kind) {",
    ] {
        assert!(has_logic(code), "{code}");
    }
    for code in [
        "impl Read for File {}",
        "fn wait_for(x: u32); // if it is ready",
        "def f(x: int) -> int:\n    \"\"\"\n    if x is odd, raises\n    \"\"\"\n    ...",
        "match(pattern: string): boolean;",
        "interface Rule { if: string; for?: Target; while_ms: number }",
        "where F: for<'a> Fn(&'a str)",
    ] {
        assert!(!has_logic(code), "{code}");
    }
}

#[test]
fn a_change_with_no_lines_to_count_is_no_small_fix() {
    assert!(!work(&[("a.png", "\0a", "\0b")]).is_small_fix());
}

#[test]
fn a_removal_covers_the_line_on_either_side() {
    let work = work(&[(FILE, "a\nb\nc\n", "a\nb\n")]);
    let covers =
        |line: u32| work.covers(&serde_json::from_value(claim("high", &json!({ "line": line }))).unwrap());
    assert_eq!([1, 2, 3, 4].map(covers), [false, true, true, false]);
}

#[test]
fn a_file_that_has_left_the_diff_has_changed() {
    let (kept, left) = ((FILE, "a\n", "b\n"), ("src/b.rs", "a\n", "b\n"));
    assert_eq!(work(&[kept]).changes_since(&work(&[kept, left])), [RepoPath::from_display("src/b.rs")]);
}
