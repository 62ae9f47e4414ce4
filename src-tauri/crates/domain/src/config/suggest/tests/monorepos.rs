use super::{check, setup, suggested};
use crate::RepoPath;

const TESTED: &str = r#"{"scripts": {"test": "t"}}"#;

/// `files` with `more`, which replace those of the same path.
fn with<'a>(files: &[(&'a str, &'a str)], more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [more, files].concat()
}

/// The suggested checks that a change to this file runs.
fn run_by(files: &[(&str, &str)], changed: &str) -> String {
    let all = Vec::from_iter(files.iter().map(|(path, _)| RepoPath::new(*path)));
    let mut checks = suggested(files, &[]).checks;
    checks.retain(|_, check| !check.can_be_skipped(&[RepoPath::new(changed)], &all));
    Vec::from_iter(checks.into_keys()).join(" ")
}

const NPM: [(&str, &str); 8] = [
    ("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}"#),
    ("package-lock.json", ""),
    (".gitignore", ""),
    ("scripts/prepare.js", ""),
    ("packages/core/package.json", r#"{"name": "@x/core", "scripts": {"test": "t"}}"#),
    ("packages/kit/package.json", r#"{"name": "@x/kit", "devDependencies": {"@x/core": "*"}}"#),
    ("packages/web/package.json", r#"{"dependencies": {"@x/kit": "1"}, "scripts": {"test": "t"}}"#),
    ("packages/zip/package.json", TESTED),
];

#[test]
fn a_change_runs_the_checks_of_its_package_and_of_all_that_depend_on_it() {
    for (changed, checks) in [
        ("packages/core/a.js", "core-test web-test"),
        ("packages/kit/a.js", "web-test"),
        ("packages/zip/a.js", "zip-test"),
        ("package-lock.json", "core-test web-test zip-test"),
        ("scripts/new.js", "core-test web-test zip-test"),
        (".npmrc", "core-test web-test zip-test"),
    ] {
        assert_eq!(run_by(&NPM, changed), checks, "{changed}");
    }
}

#[test]
fn a_package_that_is_used_without_being_declared_is_covered() {
    let zip =
        |dependency: &str| format!(r#"{{"dependencies": {{{dependency}}}, "scripts": {{"test": "t"}}}}"#);
    let (aliased, linked) = (zip(r#""c": "workspace:@x/core@*""#), zip(r#""c": "file:../core""#));
    let uses: [&[(&str, &str)]; 11] = [
        &[("packages/zip/package.json", &aliased)],
        &[("packages/zip/package.json", &linked)],
        &[("packages/zip/src/a.ts", "import { a } from '@x/core/a';")],
        &[("packages/zip/src/a.ts", "import { a } from '../../core/a';")],
        &[("packages/zip/src/a.ts", "read('../core/data.json')")],
        &[("packages/zip/src/a.ts", "join(here, '..', '..', 'core')")],
        &[("packages/zip/link", "../core/data")],
        &[
            ("packages/zip/a.js", "import '../../scripts/b.js'"),
            ("scripts/b.js", "import '../packages/core'"),
        ],
        &[("tsconfig.json", r#"{"paths": {"~/*": ["packages/*/src"]}}"#)],
        &[("package.json", r#"{"workspaces": ["packages/*"], "devDependencies": {"@x/core": "*"}}"#)],
        &[("packages/zip/tsconfig.json", r#"{"references": [{"path": "../kit"}]}"#)],
    ];
    for more in uses {
        assert_eq!(
            run_by(&with(&NPM, more), "packages/core/a.js"),
            "core-test web-test zip-test",
            "{more:?}"
        );
    }
    let harmless = [("packages/zip/src/a.ts", "import '..'; import '../b'; test('web pages')")];
    assert_eq!(run_by(&with(&NPM, &harmless), "packages/web/a.js"), "web-test");
}

#[test]
fn a_root_script_is_replaced_only_if_it_does_no_more_than_run_the_packages() {
    for (scripts, checks) in [
        (r#""test": "npm run test -ws --if-present""#, "zip-test"),
        (r#""test": "npm run build && npm test --workspaces""#, "test"),
        (r#""test": "npm test --workspaces", "pretest": "generate""#, "test"),
        (r#""test": "turbo run test""#, "test"),
        (r#""test": "mocha -r setup e2e""#, "test zip-test"),
        (r#""lint": "eslint .""#, "lint zip-test"),
    ] {
        let root =
            format!(r#"{{"workspaces": {{"packages": ["./packages/*/"]}}, "scripts": {{{scripts}}}}}"#);
        assert_eq!(run_by(&with(&NPM, &[("package.json", &root)]), "packages/zip/a.js"), checks, "{scripts}");
    }
}

#[test]
fn a_pnpm_package_builds_its_dependencies_first_even_in_a_cycle() {
    let files = [
        ("pnpm-workspace.yaml", "packages:\n  - '!**/test/**'\n  - libs/** # ours\n  - app\nother:\n  - x\n"),
        ("app/package.json", r#"{"dependencies": {"a": "workspace:*"}, "scripts": {"test": "t"}}"#),
        ("libs/a/package.json", r#"{"dependencies": {"b": "workspace:^"}, "scripts": {"build": "b"}}"#),
        ("libs/b/package.json", r#"{"dependencies": {"a": "workspace:^"}, "scripts": {"build": "b"}}"#),
        ("libs/[c]/package.json", "{}"),
        ("libs/d/package.json", "{}"),
        ("libs/d/test/package.json", TESTED),
    ];
    check(
        &files,
        &[],
        "worktree.setup = 'pnpm install --no-lockfile'\n[checks.app-test]\ndir = 'app'\n\
         command = '(cd ../libs/b && pnpm run build) && (cd ../libs/a && pnpm run build) && pnpm run test'\n\
         paths = ['app', 'libs/[[]c[]]', 'libs/a', 'libs/b', 'pnpm-workspace.yaml']",
    );
}

#[test]
fn packages_of_one_name_keep_their_checks_and_very_many_share_one() {
    let root = ("package.json", r#"{"workspaces": ["*/*"]}"#);
    let twins = [root, ("a/x.js/package.json", TESTED), ("b/x.js/package.json", TESTED)];
    assert_eq!(run_by(&twins, "package.json"), "x-js-test b-x-js-test");

    let manifests = Vec::from_iter((0..21).map(|number| format!("p/{number}/package.json")));
    let many = Vec::from_iter(manifests.iter().map(|path| (path.as_str(), TESTED)).chain([root]));
    let expected = "worktree.setup = 'npm install --no-package-lock'\n\
                    checks.test = 'npm run test --workspaces --if-present'";
    check(&many, &[], expected);
}

const CARGO: [(&str, &str); 6] = [
    (
        "Cargo.toml",
        "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']\n\
         dependencies.base = { path = 'support/base' }",
    ),
    ("support/base/Cargo.toml", "package.name = 'base'"),
    (
        "crates/app/Cargo.toml",
        "package.name = 'app'\n[target.'cfg(unix)'.dev-dependencies]\nn.path = '../net'",
    ),
    ("crates/net/Cargo.toml", "package.name = 'net'\ndependencies.base.workspace = true"),
    ("crates/old/Cargo.toml", "package.name = 'old'"),
    ("crates/zip/Cargo.toml", "package.name = 'zip'"),
];

#[test]
fn a_crate_covers_its_path_dependencies_of_every_kind() {
    assert_eq!(run_by(&CARGO, "support/base/src/lib.rs"), "app-test net-test base-test");
    assert_eq!(run_by(&CARGO, "crates/app/src/main.rs"), "app-test");
    assert_eq!(run_by(&CARGO, "Cargo.toml"), "app-test net-test zip-test base-test");
    let includes = with(&CARGO, &[("crates/zip/src/lib.rs", r#"include_str!("../../app/usage.txt")"#)]);
    assert_eq!(run_by(&includes, "crates/app/usage.txt"), "app-test zip-test");

    let root = format!("package.name = 'top'\npatch.crates-io.zip.path = 'crates/zip'\n{}", CARGO[0].1);
    let patched = with(&CARGO, &[("Cargo.toml", &root)]);
    assert_eq!(run_by(&patched, "crates/zip/src/lib.rs"), "test app-test net-test zip-test base-test");
    assert_eq!(
        suggested(&patched, &[]).checks["test"].command().as_str(),
        "cargo test --workspace --exclude app --exclude net --exclude zip --exclude base"
    );
}

#[test]
fn a_cargo_workspace_with_nothing_to_skip_has_one_check() {
    let files = [("Cargo.toml", "workspace.members = ['a']"), ("a/Cargo.toml", "package.name = 'a'")];
    check(&files, &[], "worktree.seed = ['target']\nchecks.test = 'cargo test --workspace'");
}

const SIDE_BY_SIDE: [(&str, &str); 6] = [
    ("frontend/package.json", r#"{"dependencies": {}, "scripts": {"test": "t", "dev": "vite"}}"#),
    ("frontend/package-lock.json", ""),
    ("backend/Cargo.toml", ""),
    ("backend/Cargo.lock", ""),
    ("examples/package.json", TESTED),
    ("schema.json", ""),
];

#[test]
fn a_frontend_and_a_backend_each_get_their_own_commands() {
    check(
        &SIDE_BY_SIDE,
        &[],
        "run.frontend = 'cd frontend && npm run dev -- --port $MUSTER_PORT_FRONTEND'\n\
         [worktree]\nseed = ['backend/target']\nports = ['frontend']\n\
         setup = 'cd backend && cargo fetch --locked && cd .. && cd frontend && npm ci && cd ..'\n\
         [checks.backend-test]\ncommand = 'cargo test --workspace'\ndir = 'backend'\n\
         paths = ['backend', 'examples', 'schema.json']\n\
         [checks.frontend-test]\ncommand = 'npm run test'\ndir = 'frontend'\n\
         paths = ['frontend', 'examples', 'schema.json']",
    );
    let serves = with(&SIDE_BY_SIDE, &[("backend/src/main.rs", r#"root.join("frontend")"#)]);
    assert_eq!(run_by(&serves, "frontend/index.html"), "backend-test frontend-test");
}

#[test]
fn a_folder_that_the_root_installs_is_not_installed_again() {
    let root = [("package.json", r#"{"workspaces": ["frontend"]}"#), ("package-lock.json", "")];
    let config = suggested(&with(&SIDE_BY_SIDE, &root), &[]);
    assert_eq!(Vec::from_iter(config.checks.keys()), ["frontend-test", "backend-test"]);
    assert_eq!(setup(config), "npm ci && cd backend && cargo fetch --locked && cd ..");
}

#[test]
fn a_python_backend_is_installed_in_its_own_folder() {
    let files = [
        ("backend/requirements.txt", "pytest"),
        ("backend/test_a.py", ""),
        ("frontend/package.json", TESTED),
    ];
    let config = suggested(&files, &[]);
    assert_eq!(Vec::from_iter(config.checks.keys()), ["backend-test", "frontend-test"]);
    assert!(setup(config).starts_with("cd backend && python3 -m venv .venv"));
}
