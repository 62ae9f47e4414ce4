//! Shows a long page in the user's pager.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};

use anstream::{AutoStream, ColorChoice};

use crate::page::Page;

/// Returns whether the page was shown in a pager. As in git, an empty setting or `cat` means no pager.
pub fn show(page: &Page) -> bool {
    let pager = ["MUSTER_PAGER", "PAGER"]
        .into_iter()
        .find_map(|name| env::var(name).ok())
        .unwrap_or("less".to_owned());
    let words = shell_words::split(&pager).unwrap_or_default();
    let Some((program, arguments)) =
        words.split_first().filter(|(program, _)| io::stdout().is_terminal() && *program != "cat")
    else {
        return false;
    };
    let mut command = Command::new(program);
    // `FRX` makes less exit if the page fits, show colours, and leave the text on the screen.
    command.args(arguments).env("LESS", env::var_os("LESS").unwrap_or("FRX".into()));
    let Ok(mut child) = command.stdin(Stdio::piped()).spawn() else { return false };
    let mut text = page.to_string();
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        text = anstream::adapter::strip_str(&text).to_string();
    }
    // The reader may quit before the end.
    let _ = child.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
    child.wait().is_ok()
}
