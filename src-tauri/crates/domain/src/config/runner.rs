//! The test runners whose options Muster knows.

use super::ShellCommand;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestRunner {
    Pytest,
    CargoTest,
    Nextest,
    Vitest,
    Jest,
    Node,
    Go,
}

impl TestRunner {
    /// The runner that `script` ends in, so that more options can be added at its end.
    pub fn ending(script: &str) -> Option<Self> {
        let last_step = script.trim().rsplit(['\n', ';', '&', '|']).next()?;
        if last_step.contains(['>', '<', '#', ')', '`']) {
            return None;
        }
        let words = shell_words::split(last_step).ok()?;
        let names = Vec::from_iter(words.iter().filter_map(|word| word.rsplit('/').next()));
        (0..names.len()).find_map(|start| match names[start..] {
            ["pytest", ..] => Some(Self::Pytest),
            ["cargo", "test", ..] => Some(Self::CargoTest),
            ["nextest", "run", ..] => Some(Self::Nextest),
            ["vitest", ..] => Some(Self::Vitest),
            ["jest", ..] => Some(Self::Jest),
            ["node", "--test"] => Some(Self::Node),
            ["go", "test", ..] | ["gotestsum", ..] => Some(Self::Go),
            _ => None,
        })
    }
}

impl ShellCommand {
    /// This command, running only the tests that have these names in their source. `None` for an unknown runner.
    pub fn narrowed_to(&self, tests: &[&str]) -> Option<Self> {
        let any_of = Vec::from_iter(tests.iter().map(|name| regex::escape(name))).join("|");
        let options = match TestRunner::ending(self.as_str())? {
            TestRunner::Pytest => shell_words::join(["-k", &tests.join(" or ")]),
            TestRunner::Nextest => shell_words::join(tests),
            TestRunner::Vitest | TestRunner::Jest => shell_words::join(["-t", &any_of]),
            TestRunner::Go => shell_words::join(["-run", &format!("^({any_of})$")]),
            TestRunner::CargoTest | TestRunner::Node => return None,
        };
        Self::try_from(format!("{} {options}", self.as_str().trim())).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_ends_in_a_known_runner_is_narrowed() {
        let cases = [
            ("make && .venv/bin/pytest -q\n", Some("make && .venv/bin/pytest -q -k 'a or $(b)'")),
            ("npx vitest run", Some(r"npx vitest run -t 'a|\$\(b\)'")),
            ("cargo nextest run", Some("cargo nextest run a '$(b)'")),
            ("pytest | tee log", None),
            ("pytest > log", None),
            ("npm test", None),
        ];
        for (command, expected) in cases {
            let narrowed = ShellCommand(command.to_owned()).narrowed_to(&["a", "$(b)"]);
            assert_eq!(narrowed.as_ref().map(ShellCommand::as_str), expected);
        }
    }
}
