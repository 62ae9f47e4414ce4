//! Which programs the project's commands start, as far as that can be told without running them.

use super::{Config, ShellCommand};

/// Shell built-ins that don't affect how a later program is found.
const BUILT_INS: [&str; 17] = [
    ":", "[", "cd", "echo", "exit", "false", "kill", "printf", "pwd", "read", "set", "test", "trap", "true",
    "ulimit", "umask", "wait",
];
/// After one of these, a program may be optional, or be found somewhere else than on `PATH`.
const UNFOLLOWED: [&str; 16] = [
    "!", ".", "{", "alias", "case", "command", "eval", "for", "hash", "if", "source", "time", "type",
    "unset", "until", "while",
];
/// These stand before variables or before the program itself.
const PREFIXES: [&str; 3] = ["env", "exec", "export"];

impl Config {
    /// Whether it has a command for anything but evidence. Until then, Muster suggests some.
    pub fn is_set_up(&self) -> bool {
        self.commands().len() > usize::from(self.evidence.command.is_some())
    }

    /// Every command, with its key in the file.
    pub fn commands(&self) -> Vec<(String, &ShellCommand)> {
        let mut commands = Vec::new();
        for (name, command) in [("setup", &self.worktree.setup), ("teardown", &self.worktree.teardown)] {
            commands.extend(command.as_ref().map(|command| (format!("worktree.{name}"), command)));
        }
        commands.extend(self.run.iter().map(|(name, command)| (format!("run.{name}"), command)));
        commands.extend(self.checks.iter().map(|(name, check)| (format!("checks.{name}"), check.command())));
        commands
            .extend(self.evidence.command.as_ref().map(|command| ("evidence.command".to_owned(), command)));
        commands
    }
}

impl ShellCommand {
    /// The programs that this command certainly needs: names to find on `PATH`, and absolute paths. A relative path is
    /// left out, since the setup may create it. Parsing stops at the first construct that only a shell could evaluate.
    pub fn programs(&self) -> Vec<String> {
        let mut programs = Vec::new();
        for step in leading_steps(self.as_str()) {
            let Ok(words) = shell_words::split(step) else { break };
            if words.iter().any(|word| word.starts_with("PATH=")) {
                break;
            }
            let is_export = words.first().is_some_and(|word| word == "export");
            let program = words.into_iter().find(|word| !word.contains('=') && !PREFIXES.contains(&&**word));
            let Some(program) = program.filter(|_| !is_export) else { continue };
            if UNFOLLOWED.contains(&&*program) {
                break;
            }
            if is_plain_program(&program) && !programs.contains(&program) {
                programs.push(program);
            }
        }
        programs
    }
}

fn is_plain_program(word: &str) -> bool {
    let is_literal = word.chars().all(|c| c.is_alphanumeric() || "/._+-".contains(c));
    let is_name = word.starts_with(char::is_alphanumeric) && !word.contains('/');
    is_literal && (is_name || word.starts_with('/')) && !BUILT_INS.contains(&word)
}

/// The simple commands that come before any `||`, subshell, substitution or here-document.
fn leading_steps(script: &str) -> Vec<&str> {
    let mut steps = Vec::new();
    let mut start = 0;
    let mut quote = None;
    let mut is_comment = false;
    let mut previous = ' ';
    let mut characters = script.char_indices();
    while let Some((at, character)) = characters.next() {
        let rest = &script[at..];
        match (quote, character) {
            _ if is_comment && character != '\n' => {}
            (None | Some('"'), '\\') => _ = characters.next(),
            (Some(open), _) if character == open => quote = None,
            (Some('"'), _) if rest.starts_with("$(") || character == '`' => return steps,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(character),
            (None, '#') if previous.is_whitespace() => is_comment = true,
            (None, '(' | '`') => return steps,
            (None, _) if rest.starts_with("||") || rest.starts_with("<<") => return steps,
            // As in `2>&1`.
            (None, '&' | '|') if matches!(previous, '>' | '<') => {}
            (None, '&' | '|' | ';' | '\n') => {
                steps.push(&script[start..at]);
                start = at + 1;
                is_comment = false;
            }
            (None, _) => {}
        }
        previous = character;
    }
    steps.push(&script[start..]);
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_that_is_sure_to_be_needed_is_named() {
        let commands = [
            ("uv sync --locked && uv run pytest", "uv"),
            ("cd ui && CI=1 npm test 2>&1 | tee log; /opt/x/lint\nmake", "npm tee /opt/x/lint make"),
            ("env A=1 go vet && export B=2 C && exec cargo test", "go cargo"),
            ("python3 -m venv .venv && .venv/bin/pip install 'a; b' && ./x && ~/y && $CC z", "python3"),
            ("# it's slow; sorry\nmake \\\n  test # and; more", "make"),
            ("echo \"a && b\" 'c | d' e\\;f", ""),
            ("make && . .venv/bin/activate && pytest", "make"),
            ("export PATH=bin:$PATH; tool", ""),
            ("make; optional || other", "make"),
            ("if command -v uv; then uv sync; fi", ""),
            ("lint() { x; }; lint", ""),
            ("echo \"$(date \"a;b\")\"", ""),
            ("cat <<END\nwords\nEND", ""),
            ("make 'unclosed", ""),
        ];
        for (command, programs) in commands {
            assert_eq!(ShellCommand(command.to_owned()).programs().join(" "), programs, "{command}");
        }
    }
}
