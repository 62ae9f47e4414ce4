//! The scripts that run on the other machine, and how they get there.
//!
//! A script travels as the first line of a shell's input. So its values are in no process's arguments, where other
//! users could read them, and the account's own shell never has to parse them.

use std::fmt::Write;

/// What every transport starts. The rest of its input is the script's.
pub(crate) const SHELL: [&str; 3] = ["/bin/sh", "-c", r#"IFS= read -r line && eval "$(printf %b "$line")""#];
/// A script's first line of output. A profile may print anything before it.
pub(crate) const GREETING: &str = "muster-script-begins";

#[derive(Clone, Default)]
pub(crate) struct Script {
    text: String,
    /// Its standard error is a process's, which the caller reads.
    pub passes_errors_on: bool,
}

impl Script {
    pub fn set(mut self, variable: &str, value: impl AsRef<str>) -> Self {
        let _ = writeln!(self.text, "{variable}={}", quoted(value.as_ref()));
        self
    }

    pub fn export(mut self, variable: &str, value: &str) -> Self {
        let _ = writeln!(self.text, "export {}", quoted(&format!("{variable}={value}")));
        self
    }

    pub fn arguments(mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words = Vec::from_iter(words.into_iter().map(|word| quoted(word.as_ref())));
        let _ = writeln!(self.text, "set -- {}", words.join(" "));
        self
    }

    pub fn then(mut self, code: &str) -> Self {
        for line in code.lines().map(str::trim_start).filter(|line| !line.starts_with('#')) {
            let _ = writeln!(self.text, "{line}");
        }
        self
    }

    pub fn as_line(&self) -> String {
        let text = format!("echo; echo {GREETING}\n{}", self.text);
        text.replace('\\', r"\\").replace('\n', r"\n") + "\n"
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_value_stays_text_and_the_input_after_the_script_is_its_own() {
        let hostile = "it's $(exit 1) `id` \\n \\c \\0101 %s \"q\"\n# two lines ✓ ";
        let script = Script::default().set("one", hostile).export("TWO", hostile).arguments([hostile]);
        let script = script.then(r#"printf '%s|' "$one" "$TWO" "$1"; cat"#);
        let mut shell = Command::new(SHELL[0]);
        let mut shell = shell.args(&SHELL[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        shell.stdin.take().unwrap().write_all((script.as_line() + "input").as_bytes()).unwrap();

        let printed = String::from_utf8(shell.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(printed, format!("\n{GREETING}\n{hostile}|{hostile}|{hostile}|input"));
    }
}
