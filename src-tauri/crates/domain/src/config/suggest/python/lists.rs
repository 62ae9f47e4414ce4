//! Every place in which a Python project lists its dependencies.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Project;

/// The name given to a list of runtime dependencies.
const MAIN: &str = "";

static REQUIREMENTS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:requirements(?:[-_./]([\w-]+))?|(\w+)[-_/]requirements)\.txt$").expect("it is valid")
});
static SETUP_PY_EXTRA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["']([\w-]+)["']\s*:\s*(\[(?:"[^"]*"|'[^']*'|[^\]])*)?"#).expect("it is valid")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// `project.dependencies`.
    Project,
    Extra,
    /// `[dependency-groups]`.
    Group,
    PoetryGroup,
    PdmGroup,
    /// `tool.uv.dev-dependencies`.
    UvDev,
    /// A requirements file, by its path.
    File(String),
    /// An environment of tox or Hatch.
    Runner,
}

pub struct List {
    pub origin: Origin,
    pub name: String,
    /// As pip takes them: `pytest>=8`.
    pub entries: Vec<String>,
}

impl List {
    fn new<'a>(origin: Origin, name: &str, entries: impl IntoIterator<Item = &'a str>) -> Self {
        // An entry that starts with any other character is a comment, an option or a path.
        let entries =
            entries.into_iter().map(str::trim).filter(|entry| entry.starts_with(char::is_alphanumeric));
        let entries = entries.filter(|entry| !entry.contains(char::is_control));
        Self { origin, name: name.to_owned(), entries: entries.map(str::to_owned).collect() }
    }

    pub fn has(&self, package: &str) -> bool {
        self.entries.iter().any(|entry| package_name(entry) == package)
    }

    pub fn is_named(&self, names: &[&str]) -> bool {
        names.contains(&package_name(&self.name).as_str())
    }

    pub fn is_for_running(&self) -> bool {
        self.name == MAIN
    }
}

/// The name with which a requirement begins, in its normal spelling.
pub fn package_name(requirement: &str) -> String {
    let name = requirement.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next();
    name.unwrap_or_default().to_ascii_lowercase().replace(['_', '.'], "-")
}

pub fn is_requirements_file(path: &str) -> bool {
    path.ends_with(".txt") && REQUIREMENTS_FILE.is_match(path)
}

pub fn all(project: &Project) -> Vec<List> {
    let mut lists = in_pyproject(&project.manifest);
    for (name, value) in ini_section(&project.survey.text("setup.cfg"), "options.extras_require") {
        lists.push(List::new(Origin::Extra, &name, value.lines()));
    }
    lists.extend(in_setup_py(&project.survey.text("setup.py")));
    for path in project.survey.paths.iter().filter(|path| is_requirements_file(path)) {
        let name = REQUIREMENTS_FILE.replace(path, "${1}${2}");
        let name = if matches!(&*name, "base" | "common") { MAIN } else { &name };
        lists.push(List::new(Origin::File((*path).to_owned()), name, project.survey.text(path).lines()));
    }
    for (_, value) in
        ini_section(&project.survey.text("tox.ini"), "testenv").iter().filter(|it| it.0 == "deps")
    {
        // A line with one of these is for some environments only, or has a variable of tox's.
        let lines = value.lines().filter(|line| !line.contains([':', '{']));
        lists.push(List::new(Origin::Runner, "test", lines.filter_map(|line| line.split(" #").next())));
    }
    lists.retain(|list| list.origin != Origin::Runner || !list.entries.is_empty());
    // A list's name is put into a shell command, so only safe names are kept.
    lists.retain(|list| {
        !list.name.starts_with('-')
            && list.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    });
    lists
}

fn in_pyproject(manifest: &Value) -> Vec<List> {
    let tool = &manifest["tool"];
    let mut lists = Vec::new();
    let arrays = [
        (Origin::Project, MAIN, &manifest["project"]["dependencies"]),
        (Origin::UvDev, "dev", &tool["uv"]["dev-dependencies"]),
    ];
    for (origin, name, array) in arrays.into_iter().filter(|(.., array)| array.is_array()) {
        lists.push(List::new(origin, name, strings(array)));
    }
    let tables = [
        (Origin::Extra, &manifest["project"]["optional-dependencies"]),
        (Origin::Extra, &tool["poetry"]["extras"]),
        (Origin::Group, &manifest["dependency-groups"]),
        (Origin::PdmGroup, &tool["pdm"]["dev-dependencies"]),
    ];
    for (origin, table) in tables {
        lists.extend(fields(table).map(|(name, array)| List::new(origin.clone(), name, strings(array))));
    }

    // Poetry's version ranges mean nothing to pip, so only the names are taken.
    let groups = fields(&tool["poetry"]["group"]).map(|(name, group)| (name, &group["dependencies"]));
    for (name, table) in groups.chain([("dev", &tool["poetry"]["dev-dependencies"])]) {
        if table.is_object() {
            lists.push(List::new(Origin::PoetryGroup, name, fields(table).map(|(package, _)| package)));
        }
    }

    for (name, environment) in fields(&tool["hatch"]["envs"]) {
        let name = if matches!(name, "default" | "hatch-test") { "test" } else { name };
        let entries =
            strings(&environment["dependencies"]).chain(strings(&environment["extra-dependencies"]));
        lists.push(List::new(Origin::Runner, name, entries));
    }
    lists
}

/// Guesses the extras from `setup.py` without running it. A wrong guess is harmless: pip only warns of an unknown
/// extra.
fn in_setup_py(code: &str) -> Vec<List> {
    let mut lists = Vec::new();
    for after in code.split("extras_require").skip(1) {
        for found in SETUP_PY_EXTRA.captures_iter(after.split('}').next().unwrap_or_default()) {
            let quoted = found.get(2).map_or("", |array| array.as_str()).split(['"', '\'']);
            lists.push(List::new(Origin::Extra, &found[1], quoted.skip(1).step_by(2)));
        }
    }
    lists
}

/// The keys and values of one section. A value goes on over indented lines.
pub fn ini_section(text: &str, section: &str) -> Vec<(String, String)> {
    let header = format!("[{section}]");
    let lines = text.lines().skip_while(|line| line.trim_end() != header).skip(1);
    let mut pairs: Vec<(String, String)> = Vec::new();
    for line in lines.take_while(|line| !line.starts_with('[')) {
        if line.starts_with([' ', '\t']) {
            if let Some((_, value)) = pairs.last_mut() {
                value.push('\n');
                value.push_str(line);
            }
        } else if let Some((key, value)) = line.split_once('=').filter(|_| !line.starts_with(['#', ';'])) {
            pairs.push((key.trim().to_owned(), value.to_owned()));
        }
    }
    pairs
}

pub fn strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn fields(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    table.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}
