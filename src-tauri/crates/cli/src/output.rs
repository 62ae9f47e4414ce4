//! Prints a result as one JSON object or as a page, and picks the exit code.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::process::{ExitCode, Termination};

use clap::error::ErrorKind;
use muster_api::{Failure, Problem};
use serde::Serialize;
use serde_json::json;

use crate::client::connection_lost;
use crate::page::{Page, bad, dim, plain, steers_terminal};
use crate::{Result, pager};

const BAD_USAGE: u8 = 2;
const STREAM_BYTES: u64 = 64 << 10;
const CLOSED_PIPE: &str = "closed_pipe";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    People,
    Json,
}

impl Output {
    pub fn show(self, value: &impl Serialize, page: &Page) -> Result {
        match self {
            Self::People => self.progress(page),
            Self::Json => print_json(value),
        }
    }

    /// Like [`Self::show`], but through a pager on a terminal.
    pub fn show_long(self, value: &impl Serialize, page: &Page) -> Result {
        if self == Self::People && pager::show(page) { Ok(()) } else { self.show(value, page) }
    }

    /// Prints output that `--json` leaves out, such as a log as it grows.
    pub fn progress(self, page: &Page) -> Result {
        match self {
            Self::People => anstream::stdout().write_all(page.to_string().as_bytes()).map_err(unwritable),
            Self::Json => Ok(()),
        }
    }

    pub fn conclude(self, result: Result<impl Termination>) -> ExitCode {
        match result {
            Ok(outcome) => outcome.report(),
            // The reader, such as `head`, has all that it wanted.
            Err(problem) if problem.code == CLOSED_PIPE => ExitCode::SUCCESS,
            Err(problem) => {
                let page = explanation(&problem);
                self.fail(problem, &page);
                ExitCode::FAILURE
            }
        }
    }

    /// Prints the help or version that was asked for, or what is wrong with the arguments.
    pub fn usage(self, error: &clap::Error) -> ExitCode {
        let text = error.render().to_string();
        if !error.use_stderr() {
            return self.conclude(match (self, error.kind()) {
                (Self::People, _) => error.print().map_err(unwritable),
                (Self::Json, ErrorKind::DisplayVersion) => {
                    print_json(&json!({ "version": muster_engine::VERSION }))
                }
                (Self::Json, _) => print_json(&json!({ "help": text })),
            });
        }
        let (message, hint) = match text.strip_prefix("error: ") {
            Some(rest) => rest.split_once("\n\n").unwrap_or((rest, "Try '--help'.")),
            None => ("a command is required", text.as_str()),
        };
        let mut page = Page::default();
        page.quote(0, plain, &text);
        self.fail(Problem::new("usage", message.trim(), hint.trim()), &page);
        ExitCode::from(BAD_USAGE)
    }

    fn fail(self, error: Problem, page: &Page) {
        // If this can't be printed either, the exit code still reports the failure.
        let _ = match self {
            Self::People => anstream::stderr().write_all(page.to_string().as_bytes()).map_err(unwritable),
            Self::Json => print_json(&Failure { error }),
        };
    }
}

pub fn explanation(problem: &Problem) -> Page {
    let mut page = Page::default();
    for (label, text) in [(bad("error: "), &problem.message), (dim(" hint: "), &problem.hint)] {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        page.line([label, plain(first)]);
        page.quote(7, plain, rest);
    }
    page
}

pub fn print_json(value: &impl Serialize) -> Result {
    let mut line = escape_controls(serde_json::to_string(value).map_err(|error| unwritable(error.into()))?);
    line.push('\n');
    print_bytes(line.as_bytes())
}

/// Prints one line of JSON as it arrives, for an answer that may be too large to hold.
pub fn print_json_stream(mut json: impl Read) -> Result {
    let mut unprinted = Vec::new();
    loop {
        match json.by_ref().take(STREAM_BYTES).read_to_end(&mut unprinted) {
            Ok(0) => return print_bytes(b"\n"),
            Ok(_) => {}
            Err(error) => {
                // The failure gets a line of its own.
                print_bytes(b"\n")?;
                return Err(connection_lost(error));
            }
        }
        // A character that is cut in two waits for its other bytes.
        let text = unprinted.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned();
        unprinted.drain(..text.len());
        print_bytes(escape_controls(text).as_bytes())?;
    }
}

/// Escapes the control characters that serde leaves raw. The JSON's value is unchanged.
fn escape_controls(mut json: String) -> String {
    if !json.is_ascii() || json.contains('\x7f') {
        let raw: BTreeSet<_> = json.chars().filter(|character| steers_terminal(*character)).collect();
        for character in raw {
            json = json.replace(character, &format!("\\u{:04x}", u32::from(character)));
        }
    }
    json
}

pub fn print_bytes(bytes: &[u8]) -> Result {
    io::stdout().write_all(bytes).map_err(unwritable)
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn unwritable(error: io::Error) -> Problem {
    let code = if error.kind() == io::ErrorKind::BrokenPipe { CLOSED_PIPE } else { "output_failed" };
    Problem::new(code, format!("can't print the result: {error}"), "Check where the output is going.")
}
