//! Follows shell commands to the repository's files that they run: through shell scripts, the scripts of a
//! `package.json`, and the recipes of a Makefile or a justfile. It reads words, and evaluates nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::parse_manifest;
use crate::RepoPath;

/// The word after one of these is the program.
const WRAPPERS: [&str; 20] = [
    "if",
    "then",
    "else",
    "elif",
    "do",
    "!",
    "{",
    "exec",
    "env",
    "time",
    "timeout",
    "nice",
    "xvfb-run",
    "cross-env",
    "npx",
    "uv",
    "poetry",
    "pipenv",
    "bundle",
    "run",
];
/// The first argument of one of these is a program too.
const INTERPRETERS: [&str; 15] = [
    ".", "source", "sh", "bash", "dash", "zsh", "node", "tsx", "ts-node", "bun", "deno", "python", "python3",
    "ruby", "perl",
];
/// The value of one of these options names a settings file, or code that is loaded first.
const OPTIONS_WITH_FILES: [&str; 7] =
    ["-c", "--config", "--rcfile", "--require", "--import", "--project", "--file"];
const PACKAGE_MANAGERS: [&str; 8] = ["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "turbo"];
/// `npm ci` and its like run these.
const INSTALL_SCRIPTS: [&str; 2] = ["install", "prepare"];

/// Paths that the commands may run, whether or not they exist: a task could add one. Each command comes with
/// the folder that it runs in.
pub(super) fn started_by<'a>(
    commands: impl Iterator<Item = (&'a str, String)>,
    read: impl Fn(&RepoPath) -> Option<Vec<u8>>,
) -> BTreeSet<RepoPath> {
    let mut search =
        Search { read, files: BTreeMap::new(), programs: BTreeSet::new(), seen: BTreeSet::new() };
    commands.for_each(|(command, folder)| search.script(command, &folder, ""));
    search.programs.into_iter().map(RepoPath::new).collect()
}

struct Search<Read> {
    read: Read,
    files: BTreeMap<String, Option<String>>,
    programs: BTreeSet<String>,
    /// The scripts already followed, each with the folder it ran in. Scripts may call each other in a cycle.
    seen: BTreeSet<(String, String)>,
}

impl<Read: Fn(&RepoPath) -> Option<Vec<u8>>> Search<Read> {
    /// Follows the script `text`, which runs in `folder` and is stored in the folder `home`.
    fn script(&mut self, text: &str, folder: &str, home: &str) {
        if !self.seen.insert((text.to_owned(), folder.to_owned())) {
            return;
        }
        let text = text.replace("\\\n", " ").replace(['"', '\''], "");
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        // The current directory isn't tracked exactly, so each path is tried from every folder seen so far.
        let mut folders = BTreeSet::from([String::new(), folder.to_owned(), home.to_owned()]);
        let mut last = folder.to_owned();
        for command in lines.flat_map(|line| line.split([';', '&', '|', '(', ')', '`'])) {
            let words = command.split_whitespace().map(|word| word.trim_start_matches('@'));
            let words = Vec::from_iter(words.skip_while(|word| comes_before_the_program(word)));
            match words[..] {
                [] => {}
                ["cd", to, ..] => {
                    last = joined(&last, to).unwrap_or_default();
                    folders.insert(last.clone());
                }
                [program, ref arguments @ ..] => {
                    folders.iter().for_each(|folder| self.command(program, arguments, folder));
                }
            }
        }
    }

    fn command(&mut self, program: &str, arguments: &[&str], folder: &str) {
        let name = program.rsplit('/').next().unwrap_or(program);
        if program.contains('/') {
            self.program(program, folder);
        }
        // After these, the remaining arguments name tests rather than a script.
        let runs_tests = arguments.first().is_some_and(|it| ["--test", "-m", "test"].contains(it));
        if INTERPRETERS.contains(&name) && !runs_tests {
            let script = arguments.iter().find(|word| !word.starts_with('-') && **word != "run");
            script.into_iter().for_each(|script| self.program(script, folder));
        }
        let words = Vec::from_iter(arguments.iter().flat_map(|word| word.splitn(2, '=')));
        for pair in words.windows(2).filter(|pair| OPTIONS_WITH_FILES.contains(&pair[0])) {
            // To grep and wc, `-c` means something else.
            if pair[0] != "-c" || !["grep", "wc"].contains(&name) {
                self.program(pair[1], folder);
            }
        }
        let moved = words.windows(2).find(|pair| ["-C", "--prefix", "--dir", "--cwd"].contains(&pair[0]));
        let folder = &moved.and_then(|pair| joined(folder, pair[1])).unwrap_or_else(|| folder.to_owned());
        if PACKAGE_MANAGERS.contains(&name) {
            self.package_scripts(arguments, folder);
        } else if name == "make" || name == "just" {
            self.recipes(if name == "make" { "Makefile" } else { "justfile" }, arguments, folder);
        }
    }

    fn program(&mut self, word: &str, folder: &str) {
        // After a variable or a command's output, the rest is tried as a relative path.
        let word =
            if word.starts_with(['$', '/']) { word.split_once('/').unwrap_or_default().1 } else { word };
        let Some(path) = joined(folder, word).filter(|path| !path.is_empty()) else { return };
        self.programs.insert(path.clone());
        let Some(text) = self.text(&path) else { return };
        let first_line = text.lines().next().unwrap_or_default();
        let names_shell = first_line.starts_with("#!") && first_line.split(' ').any(|it| it.ends_with("sh"));
        if names_shell || path.ends_with(".sh") || path.ends_with(".bash") {
            self.script(&text, folder, path.rsplit_once('/').unwrap_or_default().0);
        }
    }

    fn package_scripts(&mut self, arguments: &[&str], folder: &str) {
        let manifest = joined(folder, "package.json").and_then(|path| self.text(&path));
        let manifest =
            manifest.and_then(|text| parse_manifest("package.json", text.as_bytes())).unwrap_or_default();
        let installs = arguments.first().is_none_or(|first| ["ci", "install", "i"].contains(first));
        let wanted = Vec::from_iter(arguments.iter().chain(INSTALL_SCRIPTS.iter().filter(|_| installs)));
        let is_wanted = |name: &str| {
            wanted.iter().any(|word| word.strip_suffix('*').map_or(**word == name, |it| name.starts_with(it)))
        };
        for (name, script) in manifest["scripts"].as_object().into_iter().flatten() {
            let around = name.strip_prefix("pre").or(name.strip_prefix("post"));
            if is_wanted(name) || around.is_some_and(is_wanted) {
                self.script(script.as_str().unwrap_or_default(), folder, folder);
            }
        }
    }

    fn recipes(&mut self, file: &str, arguments: &[&str], folder: &str) {
        let text = joined(folder, file).and_then(|path| self.text(&path)).unwrap_or_default();
        let tool = if file == "Makefile" { "make" } else { "just" };
        // For each recipe: its targets, and a script that first makes their prerequisites.
        let mut recipes: Vec<(&str, String)> = Vec::new();
        for line in text.lines() {
            if line.starts_with([' ', '\t']) {
                recipes.last_mut().into_iter().for_each(|(_, script)| *script += &format!("\n{line}"));
            } else if let Some((targets, needs)) = line.split_once(':')
                && !line.starts_with(['.', '#'])
                && !line.contains('=')
            {
                let has_needs = !needs.trim().is_empty();
                recipes.push((targets, if has_needs { format!("{tool} {needs}") } else { String::new() }));
            }
        }
        let is_named = |targets: &str| targets.split_whitespace().any(|it| arguments.contains(&it));
        let names_any = recipes.iter().any(|(targets, _)| is_named(targets));
        for (index, (targets, script)) in recipes.iter().enumerate() {
            if is_named(targets) || (index == 0 && !names_any) {
                self.script(&script.replace("$(MAKE)", "make"), folder, folder);
            }
        }
    }

    fn text(&mut self, path: &str) -> Option<String> {
        let read = || (self.read)(&RepoPath::new(path)).map(|it| String::from_utf8_lossy(&it).into_owned());
        self.files.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// A wrapper, its options and numbers, or a variable that is being set.
fn comes_before_the_program(word: &str) -> bool {
    WRAPPERS.contains(&word)
        || word.contains('=')
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
}

/// Joins and normalises the two paths. `None` if the result is outside the repository.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
