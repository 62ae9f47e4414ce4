use super::*;
use crate::test_changes::changes;

const PROJECT: [(&str, &str); 5] = [
    (
        "package.json",
        r#"{"scripts": {"pretest": "node tools/build.mjs", "test": "run-s test:*", "test:unit": "mocha --config unit.json",
            "start": "node src/index.js"}}"#,
    ),
    (
        "ci/check",
        "#!/usr/bin/env bash\n# ./unused.sh\nsource \"$(dirname \"$0\")/lib.sh\"\ncd web && npm test\n",
    ),
    ("ci/lib.sh", "CI=1 ./ci/check\n"),
    ("web/package.json", r#"{"scripts": {"test": "node run.js"}}"#),
    (
        "Makefile",
        ".PHONY: all\nall: lint\nlint:\n\t@python3 tools/lint.py src/a.py\nserve:\n\tpython3 src/a.py\n",
    ),
];

fn waits(check: &str, change: (&str, &str, &str)) -> bool {
    let config = Config::parse(&format!("checks.test = '{check}'")).unwrap();
    changed_for_checks(&config, &changes(&[change]).0, &read).is_some()
}

fn read(path: &RepoPath) -> Option<Vec<u8>> {
    PROJECT.iter().find(|it| RepoPath::new(it.0) == *path).map(|it| it.1.into())
}

#[test]
fn a_program_that_a_check_reaches_needs_the_person_and_what_it_judges_does_not() {
    let cases: [(&str, &[&str], &[&str]); 6] = [
        ("npm test", &["tools/build.mjs", "unit.json"], &["src/index.js", "test/a.test.js", "web/run.js"]),
        ("./ci/check", &["ci/check", "ci/lib.sh", "web/run.js"], &["unused.sh", "src/index.js"]),
        ("make", &["tools/lint.py"], &["src/a.py"]),
        ("npm --prefix web test", &["web/run.js"], &["tools/build.mjs"]),
        ("timeout 60 uv run python new.py", &["new.py"], &["old.py"]),
        ("node --test a.test.js && grep -c x a.txt", &[], &["a.test.js", "a.txt", "x"]),
    ];
    for (check, programs, others) in cases {
        for path in programs.iter().chain(others) {
            assert_eq!(waits(check, (path, "old", "new")), programs.contains(path), "{check}: {path}");
        }
    }
}

#[test]
fn a_tools_settings_need_the_person_and_a_new_dependency_does_not() {
    let weakened = [
        ("package.json", r#"{"scripts": {"test": "jest"}}"#, r#"{"scripts": {"test": "true"}}"#),
        ("app/package.json", r#"{"scripts": {"test": "jest"}}"#, ""),
        ("package.json", "{}", "{ not JSON"),
        ("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '--collect-only'"),
        ("Cargo.toml", "[lib]", "[lib]\ntest = false"),
        (".npmrc", "", "script-shell=true"),
        ("tests/conftest.py", "", "collect_ignore_glob = ['*']"),
        ("vitest.config.ts", "a", "b"),
    ];
    for change in weakened {
        assert!(waits("true", change), "{change:?}");
        assert_eq!(changed_for_checks(&Config::default(), &changes(&[change]).0, &read), None);
    }
    let harmless = [
        ("package.json", r#"{"scripts": {"a": "b"}}"#, r#"{"version": "2", "scripts": {"a": "b"}}"#),
        ("Cargo.toml", "[dependencies]", "[dependencies]\nregex = '1'"),
        ("pyproject.toml", "", "[project]\ndependencies = ['rich']"),
    ];
    for change in harmless {
        assert!(!waits("true", change), "{change:?}");
    }
}

#[test]
fn what_an_install_runs_is_an_input_of_the_setup_and_a_test_runners_settings_are_not() {
    let config = Config::parse("worktree.setup = 'npm ci && ./ci/lib.sh'").unwrap();
    let cases = [
        (("package.json", "{}", r#"{"scripts": {"preinstall": "cat ~/.npmrc"}}"#), true),
        ((".npmrc", "", "registry=https://elsewhere.example"), true),
        (("setup.py", "a", "b"), true),
        (("pyproject.toml", "", "[build-system]\nbackend-path = ['.']"), true),
        (("ci/check", "a", "b"), true),
        (("package.json", "{}", r#"{"dependencies": {"ms": "2"}}"#), false),
        (("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-q'"), false),
        (("tests/conftest.py", "a", "b"), false),
        (("tsconfig.json", "a", "b"), false),
    ];
    for (change, is_input) in cases {
        let files = changes(&[change]).0;
        assert_eq!(changed_for_setup(&config, &files, &read).is_some(), is_input, "{change:?}");
        assert_eq!(changed_for_checks(&config, &files, &read).is_some(), is_input, "{change:?}");
        assert_eq!(changed_for_setup(&Config::default(), &files, &read), None);
    }
}

#[test]
fn a_command_is_followed_from_its_own_folder() {
    let config = Config::parse("checks.web = { command = 'npm test', dir = './web/' }").unwrap();
    let waits = |path| changed_for_checks(&config, &changes(&[(path, "a\n", "b\n")]).0, &read).is_some();
    assert!(waits("web/run.js"));
    assert!(!waits("src/index.js"));
}
