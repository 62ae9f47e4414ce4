//! One entry of `[checks]`: a command, or a table that also says where it runs and what it covers.

use std::fmt;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{InnerPath, Pattern, ShellCommand};
use crate::RepoPath;
use crate::protection::typed_glob;

/// It keeps the form that it was written in, so that saving the settings doesn't rewrite it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Check {
    Command(ShellCommand),
    Table(CheckTable),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckTable {
    pub command: ShellCommand,
    /// It is skipped when nothing in these has changed. They are from the repository's root, and not from `dir`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<Pattern>,
    /// The folder that it runs in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dir: Option<InnerPath>,
}

impl Check {
    pub fn command(&self) -> &ShellCommand {
        match self {
            Self::Command(command) | Self::Table(CheckTable { command, .. }) => command,
        }
    }

    pub fn paths(&self) -> &[Pattern] {
        match self {
            Self::Command(_) => &[],
            Self::Table(table) => &table.paths,
        }
    }

    pub fn dir(&self) -> Option<&InnerPath> {
        match self {
            Self::Command(_) => None,
            Self::Table(table) => table.dir.as_ref(),
        }
    }

    /// The same check with another command.
    pub fn with_command(&self, command: ShellCommand) -> Self {
        match self {
            Self::Command(_) => Self::Command(command),
            Self::Table(table) => Self::Table(CheckTable { command, ..table.clone() }),
        }
    }

    /// Whether a change to the `changed` paths leaves this check nothing to say. A path that matches none of
    /// `all_files` is probably mistyped, so then the check always runs.
    pub fn can_be_skipped(&self, changed: &[RepoPath], all_files: &[RepoPath]) -> bool {
        let is_untouched =
            |pattern: &Pattern| !pattern.matches_any(changed) && pattern.matches_any(all_files);
        !self.paths().is_empty() && self.paths().iter().all(is_untouched)
    }
}

impl Pattern {
    /// A pattern that matches a folder matches all that is in it.
    pub(super) fn matches_any(&self, files: &[RepoPath]) -> bool {
        let glob = typed_glob(self.as_str()).expect("it was checked as it was read").compile_matcher();
        let mut with_folders = files.iter().flat_map(|file| file.ancestors().chain([file.clone()]));
        with_folders.any(|path| glob.is_match(path.to_string()))
    }
}

/// Written out, since an untagged enum's error would not name the key that is wrong.
impl<'de> Deserialize<'de> for Check {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Check;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a command, or a table with `command`, `paths` and `dir`")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Check, E> {
        ShellCommand::try_from(text.to_owned()).map(Check::Command).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Check, A::Error> {
        CheckTable::deserialize(MapAccessDeserializer::new(table)).map(Check::Table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn a_check_is_skipped_only_if_all_its_paths_exist_and_are_untouched() {
        let all = ["web/src/a.ts", "web2/b.ts", "shared/c.ts", "README.md"].map(RepoPath::new);
        for (rest, changed, is_skipped) in [
            ("paths = ['web', './shared/']", "README.md", true),
            ("paths = ['web']", "web2/b.ts", true),
            ("paths = ['web', 'shared']", "shared/c.ts", false),
            ("paths = ['web/**']", "web/gone.ts", false),
            ("paths = ['*.ts']", "web/src/a.ts", false),
            ("paths = ['web', 'shraed']", "README.md", false),
            ("paths = ['src']\ndir = 'web'", "web/src/a.ts", false),
            ("dir = 'web'", "README.md", false),
        ] {
            let config = Config::parse(&format!("[checks.web]\ncommand = 'x'\n{rest}")).unwrap();
            let skipped = config.checks["web"].can_be_skipped(&[RepoPath::new(changed)], &all);
            assert_eq!(skipped, is_skipped, "{rest}, {changed}");
        }
    }
}
