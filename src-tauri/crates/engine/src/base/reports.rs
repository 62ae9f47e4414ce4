//! Reads the reports that a command writes in its worktree.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use muster_domain::config::InnerPath;
use muster_domain::test_report::{TestCase, read_junit};

const MOST_BYTES: u64 = 256 << 20;

/// A report that a command is about to write. What is there already is not that command's, and is never read.
pub(crate) struct ExpectedReport {
    worktree: PathBuf,
    name: InnerPath,
    before: Vec<(PathBuf, SystemTime)>,
}

impl ExpectedReport {
    pub fn at(worktree: &Path, name: &InnerPath) -> Self {
        let mut report = Self { worktree: worktree.to_owned(), name: name.clone(), before: Vec::new() };
        report.before = report.files();
        report
    }

    pub fn test_cases(&self) -> Result<Vec<TestCase>, String> {
        Ok(self.read(|xml| read_junit(xml).map_err(|error| error.to_string()))?.concat())
    }

    /// Parses each file that the command has written. An error is a sentence for the person.
    pub fn read<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
        let written = Vec::from_iter(self.files().into_iter().filter(|file| !self.before.contains(file)));
        if written.is_empty() {
            return Err(format!("The test command did not write {}, which muster.toml names.", self.name));
        }
        let read = |(path, _): &(PathBuf, _)| match path.metadata() {
            Ok(file) if file.len() > MOST_BYTES => Err(format!("it is over {} MiB", MOST_BYTES >> 20)),
            _ => parse(&String::from_utf8_lossy(&fs::read(path).map_err(|error| error.to_string())?)),
        };
        let parsed: Result<_, _> = written.iter().map(read).collect();
        parsed.map_err(|cause| format!("{} can't be read: {cause}.", self.name))
    }

    /// The file, or the XML files in the folder. The engine reads outside the sandbox, so no link may lead it out of the
    /// worktree.
    fn files(&self) -> Vec<(PathBuf, SystemTime)> {
        let named = self.worktree.join(self.name.as_str());
        let mut paths = match fs::read_dir(&named) {
            Ok(folder) => {
                let inside = folder.flatten().map(|entry| entry.path());
                inside.filter(|path| path.extension().is_some_and(|it| it == "xml")).collect()
            }
            Err(_) => vec![named],
        };
        paths.sort();
        let stamped = |path: PathBuf| {
            let path = path.canonicalize().ok()?;
            let file = path.metadata().ok().filter(fs::Metadata::is_file)?;
            path.starts_with(self.worktree.canonicalize().ok()?).then_some((path, file.modified().ok()?))
        };
        paths.into_iter().filter_map(stamped).collect()
    }
}
