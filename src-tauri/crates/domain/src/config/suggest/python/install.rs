//! The commands with which each of Python's package managers fills a `.venv` in the worktree.

use super::lists::{List, Origin, strings};
use super::{Project, read_toml};

/// Before Python 3.13, nothing tells git to ignore a new environment.
const MAKE_VENV: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
/// The first version of pip that has `--group`.
const PIP_WITH_GROUPS: &str = "'pip>=25.1'";

pub enum Manager {
    Uv,
    Poetry,
    /// With the groups that its lockfile holds. It refuses to install any other.
    Pdm(Vec<String>),
    /// For a project with no lockfile: uv's own `uv pip`, which writes none.
    UvPip,
    Pip,
}

impl Manager {
    /// Picks the manager by lockfile, so that checks run on the pinned versions. Without one, uses uv if installed,
    /// else pip.
    pub fn of(project: &Project) -> Self {
        let survey = project.survey;
        let locked = [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("pdm.lock", "pdm")].into_iter();
        let best = locked
            .filter(|(lockfile, _)| survey.has(lockfile))
            .min_by_key(|(_, program)| !(survey.is_installed)(program));
        match best {
            Some((_, "uv")) => Self::Uv,
            Some((_, "poetry")) => Self::Poetry,
            Some((lockfile, _)) => Self::Pdm(
                strings(&read_toml(survey, lockfile)["metadata"]["groups"]).map(Into::into).collect(),
            ),
            None if (survey.is_installed)("uv") => Self::UvPip,
            None => Self::Pip,
        }
    }

    pub fn can_install(&self, list: &List) -> bool {
        match (self, &list.origin) {
            (Self::Pip | Self::UvPip, _) | (_, Origin::Project) => true,
            (Self::Uv, Origin::Extra | Origin::Group | Origin::UvDev) => true,
            (Self::Poetry, Origin::Extra | Origin::Group | Origin::PoetryGroup) => true,
            (Self::Pdm(locked), Origin::Extra | Origin::Group | Origin::PdmGroup) => {
                locked.contains(&list.name)
            }
            _ => false,
        }
    }

    /// Whether it installs `list` with no flag.
    pub fn installs_unasked(&self, list: &List, project: &Project) -> bool {
        let tool = &project.manifest["tool"];
        match (self, &list.origin) {
            (Self::Pip | Self::UvPip, _) => false,
            (Self::Pdm(_), _) | (_, Origin::Project) => true,
            (_, Origin::Extra) => false,
            (Self::Poetry, _) => tool["poetry"]["group"][&list.name]["optional"] != true,
            (Self::Uv, _) => match &tool["uv"]["default-groups"] {
                groups if groups.is_null() => list.name == "dev",
                groups => groups == "all" || strings(groups).any(|name| name == list.name),
            },
        }
    }

    /// Installs `lists`, and the `unlisted` tools that none of them has. `None` if there is nothing to install.
    pub fn setup(&self, project: &Project, lists: &[&List], unlisted: &[&str]) -> Option<String> {
        let flags = |for_extra: &str, for_group: &str| -> String {
            let asked = lists.iter().filter(|list| !self.installs_unasked(list, project));
            let flag = |list: &&List| {
                let flag = if list.origin == Origin::Extra { for_extra } else { for_group };
                format!(" {flag} {}", list.name)
            };
            asked.map(flag).collect()
        };
        let sync = match self {
            Self::Pip | Self::UvPip => return self.setup_with_pip(project, lists, unlisted),
            Self::Uv => {
                let is_workspace = !project.manifest["tool"]["uv"]["workspace"].is_null();
                let members = if is_workspace { " --all-packages" } else { "" };
                format!("uv sync --locked{members}{}", flags("--extra", "--group"))
            }
            // By default its environment is in a cache, which a check may not share with the setup.
            Self::Poetry => {
                format!("POETRY_VIRTUALENVS_IN_PROJECT=true poetry install{}", flags("--extras", "--with"))
            }
            // PDM records its interpreter in `.pdm-python`, which would be in every task's diff.
            Self::Pdm(_) => "pdm sync && rm -f .pdm-python".to_owned(),
        };
        let tools = unlisted.join(" ");
        Some(match self {
            _ if tools.is_empty() => sync,
            Self::Uv => format!("{sync} && uv pip install --python .venv {tools}"),
            _ => {
                format!("{sync} && .venv/bin/python -m ensurepip && .venv/bin/python -m pip install {tools}")
            }
        })
    }

    /// Wraps `command` to run in the environment. That also puts the project's scripts on `PATH`, for tests that start
    /// them.
    pub fn within_environment(&self, command: &str) -> String {
        match self {
            Self::Uv => format!("uv run --no-sync {command}"),
            _ => format!(". .venv/bin/activate && {command}"),
        }
    }

    fn setup_with_pip(&self, project: &Project, lists: &[&List], unlisted: &[&str]) -> Option<String> {
        let is_package = project.is_package();
        let mut extras = Vec::new();
        let mut arguments = Vec::new();
        // Once one requirement has a hash, pip wants one for all that it installs in the same command.
        let mut batches = Vec::new();
        for list in lists {
            match &list.origin {
                Origin::Project if is_package => {}
                Origin::Extra if is_package => extras.push(list.name.as_str()),
                Origin::Group => arguments.push(format!("--group {}", list.name)),
                Origin::File(path) if project.survey.text(path).contains("--hash=") => {
                    batches.push(format!("-r {}", shell_words::quote(path)));
                }
                Origin::File(path) => arguments.push(format!("-r {}", shell_words::quote(path))),
                _ => {
                    arguments.extend(list.entries.iter().map(|entry| shell_words::quote(entry).into_owned()));
                }
            }
        }
        if is_package {
            let itself =
                if extras.is_empty() { ".".to_owned() } else { format!("'.[{}]'", extras.join(",")) };
            arguments.insert(0, format!("-e {itself}"));
        }
        arguments.extend(unlisted.iter().map(ToString::to_string));
        if !arguments.is_empty() {
            batches.push(arguments.join(" "));
        }
        if batches.is_empty() {
            return None;
        }

        if matches!(self, Self::Pip) && lists.iter().any(|list| list.origin == Origin::Group) {
            batches.insert(0, PIP_WITH_GROUPS.to_owned());
        }
        let (make, install) = match self {
            Self::UvPip => ("uv venv --allow-existing", "uv pip install --python .venv"),
            _ => (MAKE_VENV, ".venv/bin/pip install"),
        };
        Some(batches.iter().fold(make.to_owned(), |command, batch| format!("{command} && {install} {batch}")))
    }
}
