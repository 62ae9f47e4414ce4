//! Whether this machine has the programs that a project's commands name. Nothing is run to find out.

use muster_api::{Problem, ProjectProblem};
use muster_domain::config::ShellCommand;

use super::host;
use super::suggestion::suggestion;
use crate::project::config;
use crate::{Engine, Result};

/// Where to get the programs that Muster's suggested commands use.
const SOURCES: [(&str, &str); 11] = [
    ("uv", "`pipx install uv`"),
    ("poetry", "`pipx install poetry`"),
    ("pdm", "`pipx install pdm`"),
    ("python3", "https://www.python.org/downloads"),
    ("npm", "https://nodejs.org"),
    ("npx", "https://nodejs.org"),
    ("pnpm", "`npm install -g pnpm`"),
    ("yarn", "`corepack enable`"),
    ("bun", "`npm install -g bun`"),
    ("cargo", "https://rustup.rs"),
    ("go", "https://go.dev/dl"),
];

/// One problem that names every missing program, each with the first command that needs it.
pub(crate) async fn missing_programs(
    engine: &Engine,
    commands: &[(String, &ShellCommand)],
    is_suggested: bool,
) -> Option<Problem> {
    if commands.is_empty() {
        return None;
    }
    let found = host::probe(engine).await;
    let mut missing: Vec<(String, &str)> = Vec::new();
    for (key, command) in commands {
        for program in command.programs() {
            if missing.iter().all(|(known, _)| *known != program) && found.host.locate(&program).is_none() {
                missing.push((program, key));
            }
        }
    }
    if missing.is_empty() {
        return None;
    }

    let (mut needs, mut installs) = (Vec::new(), Vec::new());
    let whose = if is_suggested { "the suggested " } else { "" };
    for (program, key) in &missing {
        needs.push(format!("{whose}{key} needs `{program}`, which is not installed"));
        installs.push(match SOURCES.iter().find(|(known, _)| known == program) {
            Some((_, source)) => format!("{program} ({source})"),
            None => program.clone(),
        });
    }
    let hint = format!(
        "Install {}, or change the command. Then run `muster doctor`, which reads your PATH again.",
        installs.join(" and ")
    );
    Some(Problem::new("missing_program", needs.join("; "), hint))
}

/// For `doctor`: the projects whose commands, or whose suggested ones, can't run here.
pub(crate) async fn unready_projects(engine: &Engine) -> Result<Vec<ProjectProblem>> {
    let mut unready = Vec::new();
    for project in engine.store.projects().await? {
        let problem = match config::read(engine, &project) {
            Ok(config) => match suggestion(engine, &project, &config).await {
                Ok(Some(suggested)) => missing_programs(engine, &suggested.commands(), true).await,
                _ => missing_programs(engine, &config.commands(), false).await,
            },
            Err(error) => Some(error.into()),
        };
        unready.extend(problem.map(|problem| ProjectProblem { id: project.id, name: project.name, problem }));
    }
    Ok(unready)
}
