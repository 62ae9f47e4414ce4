//! What `--help` says beyond each command's own words: the groups of commands, and examples.

use clap::builder::styling::Styles;
use clap::{Command, CommandFactory};

use crate::commands::Cli;

pub const WIDTH: usize = 110;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Begin", &["open", "demo", "project", "config", "doctor", "sandbox"]),
    ("Work", &["inbox", "watch", "task", "attempt", "search", "permission", "check", "run", "job"]),
    (
        "Review",
        &[
            "diff", "hunk", "name", "package", "comment", "thread", "review", "rule", "undo", "redo",
            "revision", "audit", "evidence", "workflow",
        ],
    ),
    ("Land", &["merge", "conflict", "remote", "issue", "pr"]),
    ("Team", &["ask", "goal", "message", "team", "member", "agent", "runner", "usage", "budget"]),
    ("Engine", &["status", "serve", "stop", "backup", "mcp", "completions"]),
];

/// The loop from start to finish, for `muster --help`.
const FIRST_STEPS: [&str; 6] = [
    "project add",
    "task add 'Retry failed uploads'",
    "task start 1 --agent claude --wait",
    "diff 1",
    "review approve 1",
    "merge 1",
];

/// More examples. Each appears in the help of the command that it runs, and of that command's parents.
const MORE: &[&str] = &[
    "agent add mine -- /opt/mine/bin/agent --acp",
    "agent install claude",
    "agent install qwen-code --env OPENAI_API_KEY",
    "agent login qwen-code",
    "agent search open source",
    "ask 'Add a dry run, and document it' --plan --wait",
    "ask 'Move to the new parser' --target new-parser",
    "attempt start 12 --agent claude --agent codex --wait",
    "attempt diff 12 1 2",
    "attempt pick 12 2",
    "audit 12",
    "budget raise 12 --dollars 2",
    "check 12",
    "comment 12 'Why is this needed?' --file src/upload.js --line 40",
    "comment 12 'Can this be empty?' --file src/upload.js --line 40 --ask",
    "config set checks.test 'cargo test'",
    "diff 12 --since-review",
    "diff 12 --from 1 --to 3",
    "diff 12 --stat",
    "diff 12 --aids",
    "diff 12 --pending --word-diff -U10 src docs",
    "evidence 12 --wait",
    "evidence 12 --experiment 31",
    "goal start 1 --wait",
    "hunk accept 12 --rest",
    "hunk accept 12 --group 7c1e",
    "hunk edit 12 3f9a",
    "hunk reject 12 3f9a -m 'Keep the old timeout'",
    "package list 12",
    "package reject 12 left-pad -m 'Use padStart'",
    "inbox --since 8h",
    "inbox --wait",
    "issue import 57",
    "issue list upload timeout",
    "member add ipc --agent codex --role reviewer --rubric 'Only IPC safety'",
    "merge 12 -m 'Retry failed uploads'",
    "merge 14 --stack",
    "message send '@dev-1 use the old parser' --task 12",
    "name find 12 formatSize",
    "name callers 12",
    "permission allow 12 --always",
    "pr import 58",
    "pr publish 12 --preview",
    "pr send-threads 12 31 34 --wait",
    "project add ~/code/parcel --trust",
    "project check --suggested --save",
    "project export",
    "project relocate parcel ~/work/parcel",
    "review 12",
    "review request 12 --reviewer ipc --wait",
    "review request-changes 12 -m 'Add a test' --wait",
    "rule add 'Leave no TODO comments' --pattern TODO --path src",
    "runner add big --ssh me@big.example.com --slots 8",
    "runner add cluster --kubernetes agents --image dev:1 --cpu 2 --memory 4Gi --secret model-keys",
    "runner add dev --container .devcontainer/devcontainer.json --env ANTHROPIC_API_KEY",
    "search timeout upload",
    "task add 'Review the branch' --from my-branch",
    "task add 'Document it' --owner dev-2 --blocked-by 12 --label docs --start",
    "task add 'Use the retries' --on 12 --agent claude --start",
    "task close 12 --above absorb",
    "task edit 12 --owner dev-1 --label bug",
    "task exec 12 -- git log --oneline",
    "task follow-up 12 'Also handle 429' --wait",
    "task list --column review --label bug",
    "task log 12 --follow",
    "task move 12 --before 3",
    "task start 12 --agent codex --plan-first",
    "task start 12 --manual",
    "task start 12 13 14 --agent claude",
    "task wait 12 13 14",
    "team cross-review --agent claude --reviewer-agent codex",
    "watch --all",
    "workflow answer 3 override -m 'The input is trusted here'",
    "workflow run code-production 12 --hotfix",
    "workflow run iterative-review 12 --agent claude --wait",
];

pub fn command() -> Command {
    let command = Cli::command();
    let groups = String::from_iter(GROUPS.map(|(name, members)| group(&command, name, members)));
    let options = heading("Options");
    command
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}{{options}}{{after-help}}"
        ))
        .after_help(section(FIRST_STEPS.into_iter()))
        .mut_subcommands(|command| illustrated(command, ""))
}

/// clap has no headings for commands, so each group is laid out as the help of a command that has only those.
fn group(all: &Command, name: &str, members: &[&'static str]) -> String {
    let outline = |member: &&'static str| {
        Command::new(member)
            .about(all.find_subcommand(member).and_then(Command::get_about).cloned().unwrap_or_default())
    };
    let list = Command::new("").subcommands(members.iter().map(outline)).disable_help_subcommand(true);
    format!(
        "{}{}\n",
        heading(name),
        list.max_term_width(WIDTH).help_template("{subcommands}").render_help().ansi()
    )
}

fn heading(name: &str) -> String {
    let style = *Styles::default().get_header();
    format!("{style}{name}:{style:#}\n")
}

fn illustrated(command: Command, above: &str) -> Command {
    let path = format!("{above}{} ", command.get_name());
    let mut own = MORE.iter().copied().filter(|example| format!("{example} ").starts_with(&path)).peekable();
    let command = if own.peek().is_some() { command.after_help(section(own)) } else { command };
    command.mut_subcommands(|below| illustrated(below, &path))
}

fn section(examples: impl Iterator<Item = &'static str>) -> String {
    examples.fold(heading("Examples"), |text, example| text + "  muster " + example + "\n")
}

#[test]
fn every_example_parses() {
    for example in FIRST_STEPS.into_iter().chain(MORE.iter().copied()) {
        let words = shell_words::split(&format!("muster {example}")).unwrap();
        command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
    }
}

#[test]
fn every_command_is_in_one_group() {
    let all = Cli::command();
    let mut visible =
        Vec::from_iter(all.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name));
    let mut grouped = GROUPS.map(|(_, members)| members).concat();
    visible.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, visible);
}
