mod monorepos;

use super::*;

const PIP: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install";
const PACKAGE: &str = "[build-system]\n[project]\nname = 'app'\n";

fn suggested(files: &[(&str, &str)], installed: &[&str]) -> Config {
    let read = |path: &str| files.iter().find(|(own, _)| *own == path).map(|(_, text)| (*text).to_owned());
    Config::default().with_suggestions(&Survey {
        paths: files.iter().map(|(path, _)| *path).collect(),
        read: &read,
        is_installed: &|program| installed.contains(&program),
    })
}

#[track_caller]
fn check(files: &[(&str, &str)], installed: &[&str], expected: &str) {
    assert_eq!(suggested(files, installed), Config::parse(expected).unwrap());
}

/// For a package with a test, whose `pyproject.toml` ends with `manifest`.
fn python(manifest: &str, files: &[(&str, &str)], installed: &[&str]) -> Config {
    let manifest = format!("{PACKAGE}{manifest}");
    suggested(&[&[("pyproject.toml", manifest.as_str()), ("tests/test_a.py", "")], files].concat(), installed)
}

fn setup(config: Config) -> String {
    config.worktree.setup.unwrap().0
}

#[test]
fn each_toolchain_is_known_by_its_files() {
    check(&[("README.md", ""), ("tool.py", "")], &[], "");
    check(&[("pyproject.toml", "[tool.ruff]")], &[], "");
    check(&[("Makefile", "all: x\ncheck: all\ntests/x: y\n")], &[], "checks.check = 'make check'");
    check(&[("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)], &[], "");
    check(
        &[("package.json", r#"{"dependencies": {}, "scripts": {"dev": "vite"}}"#), ("package-lock.json", "")],
        &[],
        "worktree = { setup = 'npm ci', ports = ['web'] }\nrun.web = 'npm run dev -- --port $MUSTER_PORT_WEB'",
    );
}

#[test]
fn two_toolchains_keep_both_their_setups_and_checks() {
    let manifest = r#"{"dependencies": {}, "scripts": {"test": "vitest"}}"#;
    check(
        &[("Cargo.toml", ""), ("Cargo.lock", ""), ("pnpm-lock.yaml", ""), ("package.json", manifest)],
        &["cargo-clippy"],
        "worktree = { setup = 'cargo fetch --locked && pnpm install --frozen-lockfile', seed = ['target'] }\n\
         [checks]\ntest = 'cargo test --workspace'\nlint = 'cargo clippy --workspace --all-targets'\n\
         pnpm-test = 'pnpm run test'",
    );
}

#[test]
fn a_linter_that_is_optional_is_suggested_only_where_it_is_installed() {
    let go = [("go.mod", ""), ("go.sum", ""), (".golangci.yml", ""), ("Makefile", "test:")];
    let rest = "worktree.setup = 'go mod download'\nchecks.test = 'go test ./...'";
    check(&go, &[], &format!("{rest}\nchecks.lint = 'go vet ./...'"));
    check(&go, &["golangci-lint"], &format!("{rest}\nchecks.lint = 'golangci-lint run'"));
    check(
        &[("Cargo.toml", ""), ("rustfmt.toml", "")],
        &[],
        "worktree.seed = ['target']\n\
         checks = { test = 'cargo test --workspace', format = 'cargo fmt --all --check' }",
    );
}

#[test]
fn node_packages_are_installed_by_the_projects_own_manager() {
    let install = |manager: &str, files: &[(&str, &str)], installed: &[&str]| {
        let manifest = format!(r#"{{"devDependencies": {{}}, "packageManager": "{manager}"}}"#);
        setup(suggested(&[&[("package.json", manifest.as_str())], files].concat(), installed))
    };
    let both = [("yarn.lock", ""), ("package-lock.json", "")];
    assert_eq!(install("", &[], &[]), "npm install --no-package-lock");
    assert_eq!(install("pnpm@9.0.0", &[], &[]), "pnpm install --no-lockfile");
    assert_eq!(install("", &[("yarn.lock", "# x\n__metadata:\n")], &[]), "yarn install --immutable");
    assert_eq!(install("", &[("bun.lock", "")], &["npm"]), "bun install --frozen-lockfile");
    assert_eq!(install("", &both, &["npm"]), "npm ci");
    assert_eq!(install("yarn@1.22.0", &both, &["npm"]), "yarn install --frozen-lockfile");
}

#[test]
fn a_declared_node_tool_is_run_though_it_has_no_script() {
    let manifest = r#"{"devDependencies": {"eslint": "9", "typescript": "5"}}"#;
    let checks = |tsconfig| {
        let files = [("package.json", manifest), ("eslint.config.mjs", ""), ("tsconfig.json", tsconfig)];
        Vec::from_iter(suggested(&files, &[]).checks.into_values().map(|check| check.command().to_string()))
    };
    assert_eq!(checks("{}"), ["npx --no-install eslint .", "npx --no-install tsc --noEmit"]);
    assert_eq!(checks(r#"{"files": [], "references": []}"#), ["npx --no-install eslint ."]);
}

#[test]
fn pip_installs_what_the_tests_need_wherever_it_is_listed() {
    let in_manifest = [
        ("", "-e . pytest"),
        ("optional-dependencies = { test = ['pytest>=8'], dev = ['x'], docs = ['y'] }", "-e '.[test]'"),
        ("optional-dependencies = { dev = ['mock'], docs = ['y'] }", "-e '.[dev]' pytest"),
        ("optional-dependencies = { all = ['pytest', 'x'], qa = ['PyTest'] }", "-e '.[qa]'"),
        (
            "[dependency-groups]\ntests = ['pytest']",
            "'pip>=25.1' && .venv/bin/pip install -e . --group tests",
        ),
        ("[tool.poetry.group.dev.dependencies]\npytest = '^8'\nmock = '*'", "-e . pytest mock"),
        ("[tool.pdm.dev-dependencies]\ntest = ['pytest>=8', '-e file:///x']", "-e . 'pytest>=8'"),
        ("[tool.hatch.envs.default]\ndependencies = ['mock']", "-e . mock pytest"),
    ];
    for (manifest, arguments) in in_manifest {
        assert_eq!(setup(python(manifest, &[], &[])), format!("{PIP} {arguments}"), "{manifest}");
    }
    let in_other_files = [
        ("requirements.txt", "x", "-e . -r requirements.txt pytest"),
        (
            "requirements.txt",
            "x==1 --hash=sha256:0",
            "-r requirements.txt && .venv/bin/pip install -e . pytest",
        ),
        ("requirements-dev.txt", "pytest==8", "-e . -r requirements-dev.txt"),
        ("test-requirements.txt", "mock", "-e . -r test-requirements.txt pytest"),
        ("requirements/tests.txt", "pytest", "-e . -r requirements/tests.txt"),
        ("tests/requirements.txt", "pytest", "-e . -r tests/requirements.txt"),
        ("docs/requirements.txt", "sphinx", "-e . pytest"),
        ("setup.cfg", "[options.extras_require]\ntesting =\n  pytest\n[x]\ntest = y", "-e '.[testing]'"),
        ("setup.py", "setup(extras_require={'a': ['b[c]'], \"test\": ['x[y]', 'pytest']})", "-e '.[test]'"),
        ("tox.ini", "[testenv]\ndeps =\n  pytest\n  py38: old\n  mock # why\n", "-e . pytest mock"),
    ];
    for (path, text, arguments) in in_other_files {
        assert_eq!(setup(python("", &[(path, text)], &[])), format!("{PIP} {arguments}"), "{path}");
    }
}

#[test]
fn an_application_is_not_installed_as_a_package() {
    let manifest = "[project]\nname = 'site'\ndependencies = ['django>=5']";
    let config = suggested(&[("pyproject.toml", manifest), ("manage.py", "")], &[]);
    assert_eq!(config.checks["test"].command().as_str(), ". .venv/bin/activate && python manage.py test");
    assert_eq!(setup(config), format!("{PIP} 'django>=5'"));
}

#[test]
fn a_lockfile_chooses_the_manager_and_otherwise_the_machine_does() {
    let lists = "optional-dependencies.test = ['mock']\n\
                 [dependency-groups]\ndev = ['x']\nqa = ['pytest']\ndocs = ['y']\n";
    let with = |more: &str, files: &[(&str, &str)], installed: &[&str]| {
        setup(python(&format!("{lists}{more}"), files, installed))
    };
    assert!(with("", &[], &[]).starts_with(PIP));
    assert_eq!(
        with("", &[], &["uv"]),
        "uv venv --allow-existing && uv pip install --python .venv -e '.[test]' --group qa"
    );
    assert_eq!(with("", &[("uv.lock", "")], &[]), "uv sync --locked --extra test --group qa");
    assert_eq!(
        with("[tool.uv]\ndefault-groups = 'all'\nworkspace = {}\n[tool.ruff]", &[("uv.lock", "")], &[]),
        "uv sync --locked --all-packages --extra test && uv pip install --python .venv ruff"
    );
    assert_eq!(
        with("[tool.poetry.group.qa]\noptional = true", &[("uv.lock", ""), ("poetry.lock", "")], &["poetry"]),
        "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --extras test --with qa"
    );
    let pdm = |groups: &str| with("", &[("pdm.lock", &format!("[metadata]\ngroups = [{groups}]"))], &[]);
    assert_eq!(pdm("'default', 'test', 'qa'"), "pdm sync && rm -f .pdm-python");
    assert!(pdm("'default'").ends_with("-m pip install pytest"));
}

#[test]
fn a_declared_ruff_or_mypy_is_installed_and_run() {
    let lists = "[dependency-groups]\ndev = ['pytest']\nlint = ['ruff']\ntyping = ['types-six']\n";
    check(
        &[
            ("pyproject.toml", &format!("{PACKAGE}{lists}")),
            ("uv.lock", ""),
            ("mypy.ini", "[mypy]\nstrict = true"),
            ("app/__init__.py", ""),
            ("app/core_test.py", ""),
        ],
        &[],
        "worktree.setup = 'uv sync --locked --group typing --group lint && uv pip install --python .venv mypy'\n\
         [checks]\ntest = 'uv run --no-sync python -m pytest'\nlint = 'uv run --no-sync ruff check --no-fix'\n\
         typecheck = 'uv run --no-sync mypy app'",
    );
    let mypy = |settings, files: &[(&str, &str)]| {
        python(settings, files, &[]).checks["typecheck"].command().to_string()
    };
    assert!(mypy("[tool.mypy]\nfiles = ['a']", &[("src/a.py", "")]).ends_with("&& mypy"));
    assert!(mypy("[tool.mypy]", &[("src/a.py", "")]).ends_with("&& mypy src"));
}

#[test]
fn a_linter_is_held_to_the_paths_that_the_project_gives_it() {
    let files = [
        (
            "Makefile",
            "lint:\n\tuv run ruff check app/ $(MORE) && echo tests\n\tmypy --config-file tests/x.ini",
        ),
        (".github/workflows/ci.yml", "- run: pip install mypy ruff\n- run: mypy --strict app tests"),
        ("app/__init__.py", ""),
        ("tests/x.ini", ""),
    ];
    let checks = python("[tool.ruff]\n[tool.mypy]", &files, &[]).checks;
    assert_eq!(checks["lint"].command().as_str(), ". .venv/bin/activate && ruff check --no-fix app/");
    assert_eq!(checks["typecheck"].command().as_str(), ". .venv/bin/activate && mypy app tests");
}

#[test]
fn a_repositorys_text_never_becomes_shell_code() {
    let manifest = "[dependency-groups]\n'test; touch x' = ['pytest']\n\
                    [tool.pdm.dev-dependencies]\ntest = ['a; $(touch x)', '--index-url=x']";
    assert_eq!(setup(python(manifest, &[], &[])), format!("{PIP} -e . 'a; $(touch x)' pytest"));
}
