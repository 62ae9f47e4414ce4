use super::of;

#[track_caller]
fn assert_exact_only(commands: &[&str]) {
    for command in commands {
        assert_eq!(of(command), None, "{command}");
    }
}

#[test]
fn other_arguments_need_no_second_answer() {
    for (command, prefix) in [
        ("cargo test", "cargo test"),
        ("  cargo\ttest --workspace -- --nocapture retry::\n", "cargo test"),
        ("git commit -m 'Fix a; b && $(c) > d'", "git commit"),
        ("git commit -m \"Don't retry\n\nIt's slow | wrong.\"", "git commit"),
        ("git commit -m ''", "git commit"),
        ("git diff HEAD~2 HEAD^ -- src/*.rs naïve.txt", "git diff"),
        ("'git' \"status\"", "git status"),
        ("npm test -- --watch=false", "npm test"),
        ("npm run test:unit -- a.js", "npm run test:unit"),
        ("pnpm lint --fix", "pnpm lint"),
        ("go test -run TestRetry ./...", "go test"),
        ("make test -j 4 VERBOSE=1", "make test"),
        ("./gradlew :app:test --info", "./gradlew :app:test"),
        ("pytest tests/test_a.py -k 'a or b'", "pytest"),
        (".venv/bin/pytest -x", ".venv/bin/pytest"),
        ("uv run python -m pytest -q", "uv run python -m pytest"),
        ("uv run ruff check .", "uv run ruff check"),
        ("npx tsc --noEmit", "npx tsc"),
        ("node --test tests/a.test.mjs", "node --test"),
    ] {
        assert_eq!(of(command).as_deref(), Some(prefix), "{command}");
    }
}

#[test]
fn another_subcommand_script_or_program_is_another_rule() {
    for (allowed, other) in [
        ("cargo test", "cargo run"),
        ("cargo test", "cargo testing"),
        ("cargo test", "./cargo test"),
        ("git status", "git push"),
        ("npm run test", "npm run deploy"),
        ("make test", "make test-and-deploy"),
        ("make test", "make test deploy"),
        ("uv run pytest", "uv run mypy"),
    ] {
        assert!(of(allowed).is_some() && of(allowed) != of(other), "{other}");
    }
}

#[test]
fn nothing_chained_piped_redirected_or_substituted_is_covered() {
    let tails = [
        "; b",
        ";",
        " && b",
        " || b",
        " | b",
        " |& b",
        " & b",
        " &",
        "\nb",
        "\rb",
        " > f",
        " >> f",
        " 2>&1",
        " < f",
        " <<< a",
        " $(b)",
        " `b`",
        " <(b)",
        " >(b)",
        " =(b)",
        " (b)",
        " *(e:b:)",
        " $B",
        " ${B}",
        " $'\\n'",
        " \"$(b)\"",
        " \"`b`\"",
        " \"$B\"",
        " {a,b}",
        " !!",
        " # '\nb #'",
        " \\\nb",
        " \\'; b \\'",
        " 'a\\''; b #'",
        " 'a",
        " \"a",
        " 'a'; b",
        " \"'\"; b \"'\"",
        " '\"'; b '\"'",
        "\0b",
        " '\u{1b}'",
        "\u{2028}b",
        "\u{a0}b",
    ];
    for command in ["cargo test", "pytest", "npm run lint", "make test", "uv run pytest", "git commit -m a"] {
        assert!(of(command).is_some(), "{command}");
        for tail in tails {
            assert_exact_only(&[&format!("{command}{tail}")]);
        }
    }
    assert_exact_only(&["cd a && cargo test", "(cargo test)", "! cargo test", "{ cargo test; }"]);
}

#[test]
fn a_program_that_runs_whatever_it_is_given_has_no_prefix() {
    assert_exact_only(&[
        "sh test.sh",
        "bash -c 'cargo test'",
        "/usr/bin/env cargo test",
        "sudo make install",
        "timeout 5 cargo test",
        "xargs ls",
        "eval ls",
        "ssh host ls",
        "find . -name a",
        "python test.py",
        "python -c 'print(1)'",
        "python -m http.server",
        "node test.js",
        "npx some-package",
        "npx -c ls",
        "npm exec ls",
        "uv run python",
        "uv run --with a pytest",
        "bundle exec sh",
        "go run a.go",
        "docker run image",
        "git -c core.pager=b log",
        "git config core.pager b",
        "git rebase main",
        "git bisect run b",
        "RUSTC_WRAPPER=b cargo test",
        "A=/bin/pytest rm a",
        "/*/pytest",
        "npm run 'a b'",
        "npm run '*'",
    ]);
}

#[test]
fn an_option_that_names_a_program_is_not_covered() {
    assert_exact_only(&[
        "go test -exec b ./...",
        "go build --toolexec=b",
        "cargo test --config 'build.rustc-wrapper=\"b\"'",
        "npm test --script-shell b",
        "npm test --script-sh=b",
        "npm test '--script-shell'=b",
        "git diff --output=f",
        "make test SHELL=b",
        "make test '--eval=$(shell b)'",
        "make test '-E$(shell b)'",
        "make test -f other",
        "just test --shell b",
    ]);
}

#[test]
fn an_unknown_destructive_or_incomplete_command_has_no_prefix() {
    assert_exact_only(&[
        "", " ", "''", "cargo", "make", "npm run", "uv run", "rm build", "git push", "cat a",
    ]);
    assert_exact_only(&[&format!("{}tsc", "npx ".repeat(100_000))]);
}
