//! The examples at the end of `--help`.

use clap::{Command, CommandFactory};

use crate::commands::Cli;

/// The loop from start to finish, for `muster --help`.
const FIRST_STEPS: [&str; 6] = [
    "project add",
    "task add 'Retry failed uploads'",
    "task start 1 --agent claude --wait",
    "diff 1",
    "review approve 1",
    "merge 1",
];

/// Each is shown with the command that it runs, and with those above that one.
const MORE: [&str; 35] = [
    "agent add mine -- /opt/mine/bin/agent --acp",
    "agent install claude",
    "ask 'Add a dry run, and document it' --plan --wait",
    "audit 12",
    "check 12",
    "comment 12 'Why is this needed?' --file src/upload.js --line 40",
    "config set checks.test 'cargo test'",
    "diff 12 --since-review",
    "diff 12 --from 1 --to 3",
    "diff 12 --stat",
    "goal start 1 --wait",
    "hunk accept 12 --rest",
    "hunk reject 12 3f9a -m 'Keep the old timeout'",
    "member add ipc --agent codex --role reviewer --rubric 'Only IPC safety'",
    "merge 12 -m 'Retry failed uploads'",
    "message send '@dev-1 use the old parser' --task 12",
    "permission allow 12 --always",
    "project add ~/code/parcel --trust",
    "project export",
    "review request 12 --reviewer ipc --wait",
    "review request-changes 12 -m 'Add a test' --wait",
    "search timeout upload",
    "task add 'Review the branch' --from my-branch",
    "task add 'Document it' --owner dev-2 --blocked-by 12 --label docs --start",
    "task edit 12 --owner dev-1 --label bug",
    "task follow-up 12 'Also handle 429' --wait",
    "task list --column review --label bug",
    "task log 12 --follow",
    "task move 12 --before 3",
    "task start 12 --agent codex --plan-first",
    "task start 12 --manual",
    "team cross-review --agent claude --reviewer-agent codex",
    "workflow answer 3 override -m 'The input is trusted here'",
    "workflow run code-production 12 --hotfix",
    "workflow run iterative-review 12 --agent claude --wait",
];

pub fn command() -> Command {
    Cli::command()
        .after_help(section(FIRST_STEPS.into_iter()))
        .mut_subcommands(|command| illustrated(command, ""))
}

fn illustrated(command: Command, above: &str) -> Command {
    let path = format!("{above}{} ", command.get_name());
    let mut own = MORE.into_iter().filter(|example| format!("{example} ").starts_with(&path)).peekable();
    let command = if own.peek().is_some() { command.after_help(section(own)) } else { command };
    command.mut_subcommands(|below| illustrated(below, &path))
}

fn section(examples: impl Iterator<Item = &'static str>) -> String {
    examples.fold("Examples:".to_owned(), |text, example| text + "\n  muster " + example)
}

#[test]
fn every_example_parses() {
    for example in FIRST_STEPS.into_iter().chain(MORE) {
        let words = shell_words::split(&format!("muster {example}")).unwrap();
        command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
    }
}
