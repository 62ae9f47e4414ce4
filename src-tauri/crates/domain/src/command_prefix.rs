//! Which shell commands one "Always" answer covers: those with the same program and subcommand.
//!
//! Only the tools listed here have a prefix. A list of dangerous programs could never be complete, and any shell,
//! interpreter or wrapper that it missed would turn one answer into permission for everything.

/// What must follow a tool's name.
#[derive(Clone, Copy)]
enum Follows {
    Nothing,
    /// One of these words.
    Subcommand(&'static str),
    /// The name of one of the project's scripts.
    Script,
    /// One build target. Only switches may follow, because another word would name a second target to run.
    Target,
    /// Another of these tools.
    Tool,
}

/// Each entry has a comma-separated list of tools. If several entries fit a command, the first is used.
const TOOLS: &[(&str, Follows)] = &[
    ("npm run, pnpm run, yarn run, deno task, composer run", Follows::Script),
    ("make, just, rake, gradle, gradlew, mvn, mvnw", Follows::Target),
    ("npx, pnpm exec, uv run, poetry run, pdm run, bundle exec, python -m, python3 -m", Follows::Tool),
    ("cargo", Follows::Subcommand("bench build check clean clippy doc fetch fmt nextest run test tree")),
    ("npm, pnpm, yarn, bun", Follows::Subcommand("audit ci install ls outdated test")),
    ("pnpm, yarn", Follows::Subcommand("build check format lint typecheck")),
    ("deno", Follows::Subcommand("check fmt lint test")),
    ("go", Follows::Subcommand("build doc fmt list mod test vet")),
    (
        "uv, poetry, pdm, pip, pip3, bundle, composer",
        Follows::Subcommand("check install list lock show sync"),
    ),
    (
        "dotnet, swift, mix, dart, flutter, zig",
        Follows::Subcommand("analyze build compile format restore test"),
    ),
    ("git", Follows::Subcommand("add blame commit diff log ls-files rev-parse show status")),
    ("ruff, biome", Follows::Subcommand("check ci format lint")),
    ("pytest, unittest, mypy, pyright, black, flake8, rspec, rubocop, phpunit", Follows::Nothing),
    ("tsc, eslint, prettier, jest, vitest, mocha, node --test, playwright test", Follows::Nothing),
    ("ls, pwd, wc, gofmt, rustfmt, shellcheck", Follows::Nothing),
];

/// Options with which one of those tools starts a program that the command names, or overwrites a file.
const UNSAFE_OPTIONS: [&str; 13] = [
    "config",
    "eval",
    "exec",
    "extld",
    "git",
    "import",
    "ldflags",
    "node-options",
    "output",
    "script-shell",
    "shell",
    "toolexec",
    "vettool",
];

/// Each tool that runs another costs a stack frame, so a command's length has a limit.
const MOST_WORDS: usize = 200;

/// The program and subcommand of `command`, such as `cargo test`. A rule for a prefix covers exactly the
/// commands that have it. `None` if the command can only be allowed as it stands.
pub fn of(command: &str) -> Option<String> {
    let words = words_of_one_command(command.trim())?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (prefix, arguments) = words.split_at(prefix_length(&words)?);
    let is_covered = prefix.iter().all(|word| is_name(word)) && !arguments.iter().any(|word| is_unsafe(word));
    is_covered.then(|| prefix.join(" "))
}

fn prefix_length(words: &[&str]) -> Option<usize> {
    let mut tools = TOOLS.iter().flat_map(|(names, follows)| names.split(", ").map(|name| (name, *follows)));
    tools.find_map(|(name, follows)| {
        let rest = after_tool(name, words)?;
        let next = rest.first().filter(|word| !word.starts_with('-'));
        let more = match follows {
            Follows::Nothing => Some(0),
            Follows::Subcommand(known) => known.split(' ').any(|it| Some(&it) == next).then_some(1),
            Follows::Script => next.map(|_| 1),
            Follows::Target => next.filter(|_| rest[1..].iter().all(|word| is_switch(word))).map(|_| 1),
            Follows::Tool => next.and_then(|_| prefix_length(rest)),
        };
        Some(words.len() - rest.len() + more?)
    })
}

/// The words after the tool's name, if they begin with it. The program may be given by its path.
fn after_tool<'w>(name: &str, words: &'w [&'w str]) -> Option<&'w [&'w str]> {
    let name: Vec<_> = name.split(' ').collect();
    let (start, rest) = words.split_at_checked(name.len())?;
    (start[0].rsplit('/').next() == Some(name[0]) && start[1..] == name[1..]).then_some(rest)
}

/// Whether `word` is a plain name. An assignment or a pattern could mean something different each time.
fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c))
}

/// Whether `word` is like `-j`, `4` or `VERBOSE=1`, and so holds no text that could be run.
fn is_switch(word: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_digit());
    match word.split_once('=') {
        Some((name, value)) => is_name(name) && is_number(value),
        None if word.starts_with('-') => word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
        None => is_number(word),
    }
}

/// Whether `word` is one of `UNSAFE_OPTIONS`. Several tools accept one dash for two, and an abbreviated option.
fn is_unsafe(word: &str) -> bool {
    let name = word.trim_start_matches('-').split('=').next().unwrap_or_default().replace('_', "-");
    let name = name.to_ascii_lowercase();
    word.starts_with('-') && name.len() >= 3 && UNSAFE_OPTIONS.iter().any(|option| option.starts_with(&name))
}

/// `None` unless every shell reads it as one program with literal arguments or file patterns: no operator,
/// redirection, substitution, comment or escape. Shells differ in those, so none is interpreted.
fn words_of_one_command(command: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    for c in command.chars() {
        match (quote, c) {
            (_, '\\') | (Some('"'), '$' | '`') => return None,
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, '\'' | '"') => {
                word.get_or_insert_default();
                quote = Some(c);
            }
            (Some(open), _) if c == open => quote = None,
            (None, _) if !c.is_alphanumeric() && !"-_./:=,@%+~^*?".contains(c) => return None,
            _ if c.is_control() && c != '\n' => return None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    (quote.is_none() && words.len() <= MOST_WORDS).then_some(words)
}

#[cfg(test)]
mod tests;
