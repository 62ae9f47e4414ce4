//! Suggestions for a Python project: which checks it has, and which of its lists of dependencies they need.

mod install;
mod lists;

use serde_json::Value;

use self::install::Manager;
pub(super) use self::lists::is_requirements_file;
use self::lists::{List, Origin};
use super::{Survey, read_toml};
use crate::config::Config;

const TEST_LISTS: [&str; 3] = ["test", "tests", "testing"];
const DEV_LISTS: [&str; 3] = ["dev", "develop", "development"];
/// These lists hold the stubs that mypy needs.
const TYPING_LISTS: [&str; 5] = ["typing", "types", "typecheck", "type-check", "mypy"];

struct Project<'a> {
    survey: &'a Survey<'a>,
    /// `pyproject.toml`. Null if it is missing or can't be read.
    manifest: Value,
}

struct Check {
    name: &'static str,
    /// The package that it runs, unless that is one of the project's own dependencies.
    tool: Option<&'static str>,
    command: String,
}

pub(super) fn suggest(config: &mut Config, survey: &Survey) {
    let project = Project { survey, manifest: read_toml(survey, "pyproject.toml") };
    let lists = lists::all(&project);
    let has_manifest =
        survey.has_any(&["pyproject.toml", "setup.py", "setup.cfg"]) || lists.iter().any(is_of_the_root);
    if !has_manifest || !survey.paths.iter().any(|path| path.ends_with(".py")) {
        return;
    }
    let manager = Manager::of(&project);
    let checks = project.checks(&lists);
    let tools: Vec<_> = checks.iter().filter_map(|check| check.tool).collect();
    let usable: Vec<_> = lists.iter().filter(|list| manager.can_install(list)).collect();
    let chosen = choose(&usable, &tools, |list| manager.installs_unasked(list, &project));
    let unlisted: Vec<_> =
        tools.into_iter().filter(|tool| !chosen.iter().any(|list| list.has(tool))).collect();

    if let Some(setup) = manager.setup(&project, &chosen, &unlisted) {
        config.suggest_setup(&setup);
        for Check { name, command, .. } in checks {
            config.suggest_check("python", name, &manager.within_environment(&command));
        }
    }
}

/// Alone, `backend/requirements.txt` shows a project in that folder, and none at the root.
fn is_of_the_root(list: &List) -> bool {
    let is_in_a_folder = matches!(&list.origin, Origin::File(path) if path.ends_with("/requirements.txt"));
    !is_in_a_folder || list.is_named(&TEST_LISTS) || list.is_named(&DEV_LISTS)
}

/// Picks the runtime and test dependency lists and, for each tool that those lack, the shortest list that has it.
fn choose<'l>(lists: &[&'l List], tools: &[&str], is_unasked: impl Fn(&List) -> bool) -> Vec<&'l List> {
    let has_test_list = lists.iter().any(|list| list.is_named(&TEST_LISTS));
    let is_wanted = |list: &List| {
        list.is_named(if has_test_list { &TEST_LISTS } else { &DEV_LISTS })
            || (tools.contains(&"mypy") && list.is_named(&TYPING_LISTS))
    };
    let mut chosen = lists.to_vec();
    chosen.retain(|list| list.is_for_running() || is_unasked(list) || is_wanted(list));
    // Drop tox's or Hatch's list if one of the project's own lists already has pytest.
    if chosen.iter().any(|list| list.origin != Origin::Runner && list.has("pytest")) {
        chosen.retain(|list| list.origin != Origin::Runner);
    }
    for tool in tools {
        if !chosen.iter().any(|list| list.has(tool)) {
            chosen.extend(lists.iter().filter(|list| list.has(tool)).min_by_key(|list| list.entries.len()));
        }
    }
    chosen
}

impl Project<'_> {
    fn checks(&self, lists: &[List]) -> Vec<Check> {
        let survey = self.survey;
        let is_listed = |package: &str| lists.iter().any(|list| list.has(package));
        let has_settings = |tool: &str| !self.manifest["tool"][tool].is_null();
        let mut checks = Vec::new();
        let mut add =
            |name, tool, command: &str| checks.push(Check { name, tool, command: command.to_owned() });

        if survey.has("manage.py") && !is_listed("pytest") && !is_listed("pytest-django") {
            add("test", None, "python manage.py test");
        } else if has_settings("pytest") || survey.paths.iter().any(|path| is_test_file(path)) {
            add("test", Some("pytest"), "python -m pytest");
        }
        if is_listed("ruff") || has_settings("ruff") || survey.has_any(&["ruff.toml", ".ruff.toml"]) {
            let paths = self.paths_given_to("ruff check").unwrap_or_default();
            add("lint", Some("ruff"), format!("ruff check --no-fix {paths}").trim_end());
        } else if is_listed("flake8") {
            add("lint", Some("flake8"), "flake8 --extend-exclude .venv");
        }
        let has_mypy_file =
            survey.has_any(&["mypy.ini", ".mypy.ini"]) || survey.text("setup.cfg").contains("[mypy]");
        if is_listed("mypy") || has_settings("mypy") || has_mypy_file {
            add("typecheck", Some("mypy"), &self.mypy_command());
        }
        checks
    }

    /// mypy refuses to run on nothing, and a path on the command line would replace those of its settings.
    fn mypy_command(&self) -> String {
        let files = ["mypy.ini", ".mypy.ini", "setup.cfg"].map(|path| self.survey.text(path));
        let is_set = |key: &str| {
            !self.manifest["tool"]["mypy"][key].is_null()
                || files.iter().any(|text| lists::ini_section(text, "mypy").iter().any(|(own, _)| own == key))
        };
        if ["files", "packages", "modules"].into_iter().any(is_set) {
            return "mypy".to_owned();
        }
        if let Some(paths) = self.paths_given_to("mypy") {
            return format!("mypy {paths}");
        }
        let package = lists::package_name(self.name().unwrap_or_default()).replace('-', "_");
        if self.has_src_layout() {
            "mypy src".to_owned()
        } else if self.survey.has(&format!("{package}/__init__.py")) {
            format!("mypy {package}")
        } else {
            "mypy .".to_owned()
        }
    }

    /// The paths on which the project's own scripts run `command`. Examples and docs are often left out there.
    fn paths_given_to(&self, command: &str) -> Option<String> {
        let survey = self.survey;
        let is_committed = |word: &&str| {
            let path = word.trim_start_matches("./").trim_end_matches('/');
            !word.starts_with('-') && (survey.has(path) || survey.has_prefix(&format!("{path}/")))
        };
        let paths_in = |line: &str| {
            let (_, arguments) = line.split_once(&format!("{command} "))?;
            let words = arguments.split(['&', ';', '|', '#']).next()?.split_whitespace();
            // After another option, a path may be that option's value.
            let words = words.skip_while(|word| matches!(*word, "--strict" | "--fix" | "--no-fix"));
            Some(shell_words::join(words.take_while(is_committed))).filter(|paths| !paths.is_empty())
        };
        let workflows = survey.paths.iter().copied().filter(|path| path.starts_with(".github/workflows/"));
        let mut scripts = ["Makefile", "justfile", "tox.ini"].into_iter().chain(workflows);
        scripts.find_map(|script| survey.text(script).lines().find_map(paths_in))
    }

    fn name(&self) -> Option<&str> {
        self.manifest["project"]["name"].as_str().or(self.manifest["tool"]["poetry"]["name"].as_str())
    }

    fn has_src_layout(&self) -> bool {
        self.survey.paths.iter().any(|path| path.starts_with("src/") && path.ends_with(".py"))
    }

    /// Whether pip can install the project itself. An application may only list what it needs.
    fn is_package(&self) -> bool {
        let tool = &self.manifest["tool"];
        let is_declined = tool["poetry"]["package-mode"] == false || tool["uv"]["package"] == false;
        let can_be_built = self.survey.has("setup.py")
            || !self.manifest["build-system"].is_null()
            || (self.name().is_some() && self.has_src_layout());
        can_be_built && !is_declined
    }
}

/// Whether pytest collects this file by default.
fn is_test_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
}
