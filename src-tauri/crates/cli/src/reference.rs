//! Keeps the reference in `docs/cli.md` equal to the commands. `UPDATE_DOCS=1` rewrites it.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use crate::commands::Cli;

const MARKER: &str = "<!-- The rest is generated from src-tauri/crates/cli. Do not edit. -->\n";

fn section(command: &mut Command) -> String {
    if command.has_subcommands() {
        let listed = |command: &&mut Command| !command.is_hide_set() && command.get_name() != "help";
        return command.get_subcommands_mut().filter(listed).map(section).collect();
    }
    let usage = command.render_usage().to_string().replace("Usage: ", "");
    let name = command.get_bin_name().unwrap();
    let about = command.get_about().expect("every command says what it does");
    let listed = |arg: &&Arg| !arg.is_hide_set() && !["help", "json"].contains(&arg.get_id().as_str());
    let rows: String = command.get_arguments().filter(listed).map(row).collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") };
    format!("\n### {name}\n\n{about}.\n\n    {usage}\n{table}")
}

fn row(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    let mut meaning = arg.get_help().unwrap_or_else(|| panic!("{arg} has no help")).to_string();
    if arg.get_action().takes_values() {
        let choices: Vec<_> =
            arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !choices.is_empty() {
            meaning += &format!(". One of: {}", choices.join(", "));
        }
        if let [default] = arg.get_default_values() {
            meaning += &format!(". Default: `{}`", default.display());
        }
    }
    format!("| `{short}{arg}` | {meaning} |\n")
}

#[test]
fn the_docs_have_todays_commands() {
    let mut cli = Cli::command();
    cli.build();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/cli.md");
    let actual = std::fs::read_to_string(&path).unwrap();
    let (introduction, _) = actual.split_once(MARKER).unwrap();
    let expected = format!("{introduction}{MARKER}{}", section(&mut cli));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(&path, expected).unwrap();
    }
    assert!(actual == expected, "docs/cli.md is stale: run `scripts/generate`");
}
