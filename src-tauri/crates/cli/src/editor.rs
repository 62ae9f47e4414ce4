//! Lets the person edit a commit message, or a hunk's lines, in the editor that git would use.

use std::fmt::Display;
use std::fs;
use std::process::Command;

use muster_api::Problem;
use tempfile::TempPath;

use crate::Result;

pub fn edit_message(message: &str) -> Result<String> {
    let failed = |why| failure("the message was", why, "`--message`");
    let (_, edited) = run("-MERGE_MSG", &format!("{message}\n")).map_err(failed)?;
    if edited.trim().is_empty() {
        let problem = "the message is empty, so nothing was merged";
        return Err(Problem::new("invalid_input", problem, "Merge again, and keep a message."));
    }
    Ok(edited)
}

/// Gives the edited lines to `save`. If that refuses them, they are kept in a file, which the hint names.
pub fn edit_lines<T>(path: &str, lines: &str, save: impl FnOnce(String) -> Result<T>) -> Result<T> {
    let extension =
        path.rsplit_once('.').map(|(_, it)| it).filter(|it| it.chars().all(char::is_alphanumeric));
    let suffix = format!(".{}", extension.unwrap_or("txt"));
    let (file, edited) = run(&suffix, lines).map_err(|why| failure("the lines were", why, "`--text`"))?;
    let is_edited = edited != lines;
    save(edited).map_err(|mut problem| {
        if is_edited && let Ok(kept) = file.keep() {
            problem.hint += &format!(" Your text is in {}.", kept.display());
        }
        problem
    })
}

fn run(suffix: &str, text: &str) -> std::result::Result<(TempPath, String), String> {
    let edit = || {
        let file = tempfile::Builder::new().suffix(suffix).tempfile()?.into_temp_path();
        fs::write(&file, text)?;
        // As in git, the editor setting is the start of a shell command.
        let script = r#"editor=$(git var GIT_EDITOR) && eval "$editor \"\$1\"""#;
        let status = Command::new("/bin/sh").args(["-c", script, "sh"]).arg(&file).status()?;
        fs::read_to_string(&file).map(|edited| (status, file, edited))
    };
    match edit().map_err(|error| error.to_string())? {
        (status, file, edited) if status.success() => Ok((file, edited)),
        (status, ..) => Err(format!("the editor ended with {status}")),
    }
}

fn failure(what: &str, why: impl Display, flag: &str) -> Problem {
    let hint = format!("Set GIT_EDITOR or git's `core.editor` to an editor, or give the text with {flag}.");
    Problem::new("editor_failed", format!("{what} not edited: {why}"), hint)
}
