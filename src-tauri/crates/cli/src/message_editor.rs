//! Lets the person edit a commit message in the editor that git would use.

use std::io::Write;
use std::process::Command;

use muster_api::Problem;

use crate::Result;

const HINT: &str =
    "Set GIT_EDITOR or git's `core.editor` to an editor, or give the message with `--message`.";

pub fn edit(message: &str) -> Result<String> {
    let failed =
        |why: String| Problem::new("editor_failed", format!("the message was not edited: {why}"), HINT);
    let run = || {
        let mut file = tempfile::Builder::new().suffix("-MERGE_MSG").tempfile()?;
        writeln!(file, "{message}")?;
        // As in git, the editor setting is the start of a shell command.
        let script = r#"editor=$(git var GIT_EDITOR) && eval "$editor \"\$1\"""#;
        let status = Command::new("/bin/sh").args(["-c", script, "sh"]).arg(file.path()).status()?;
        std::fs::read_to_string(file.path()).map(|edited| (status, edited))
    };
    match run().map_err(|error| failed(error.to_string()))? {
        (status, _) if !status.success() => Err(failed(format!("the editor ended with {status}"))),
        (_, edited) if edited.trim().is_empty() => Err(Problem::new(
            "invalid_input",
            "the message is empty, so nothing was merged",
            "Merge again, and keep a message.",
        )),
        (_, edited) => Ok(edited),
    }
}
