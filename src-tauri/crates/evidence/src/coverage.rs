//! Which lines ran, from LCOV, Cobertura or Go's profile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use muster_domain::RepoPath;
use roxmltree::{Document, ParsingOptions};
use serde::{Deserialize, Serialize};

/// No source file has a block this long, so a longer one is a damaged report.
const LONGEST_BLOCK: usize = 100_000;

/// Whether each measured line ran, by its number from 1.
type Lines = BTreeMap<u32, bool>;

/// By the paths of the repository.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage(BTreeMap<String, Lines>);

/// What it takes to find the file that a report means.
pub struct RepoFiles<'a> {
    pub all: &'a BTreeSet<String>,
    /// The files whose coverage is kept.
    pub wanted: &'a [RepoPath],
    /// The worktree in which the tests ran.
    pub root: &'a Path,
    /// The folder of the repository in which they ran.
    pub dir: Option<String>,
}

impl Coverage {
    pub fn read(report: &str, files: &RepoFiles) -> Result<Self, String> {
        let report = report.trim_start_matches('\u{feff}').trim_start();
        let mut coverage = Self::default();
        if report.starts_with('<') {
            coverage.read_cobertura(report, files).map_err(|error| format!("it is not XML: {error}"))?;
        } else if report.starts_with("mode:") {
            coverage.read_go(report, files);
        } else if report.lines().any(|line| line.starts_with("SF:")) {
            coverage.read_lcov(report, files);
        } else {
            return Err("it is not LCOV, Cobertura or Go's profile".to_owned());
        }
        Ok(coverage)
    }

    /// Whether a line, counted from 0, ran. `None` if it was not measured.
    pub(crate) fn ran(&self, path: &str, line: u32) -> Option<bool> {
        self.0.get(path)?.get(&(line + 1)).copied()
    }

    fn add(&mut self, path: &str, line: u32, hits: &str) {
        let ran = hits.trim().parse::<f64>().is_ok_and(|hits| hits != 0.0);
        *self.0.entry(path.to_owned()).or_default().entry(line).or_default() |= ran;
    }

    fn read_lcov(&mut self, report: &str, files: &RepoFiles) {
        let mut path = None;
        for record in report.lines() {
            if let Some(named) = record.strip_prefix("SF:") {
                path = files.wanted_among([named.to_owned()]);
            } else if let Some((path, fields)) = path.as_ref().zip(record.strip_prefix("DA:"))
                && let [line, hits, ..] = Vec::from_iter(fields.split(','))[..]
                && let Ok(line) = line.parse()
            {
                self.add(path, line, hits);
            }
        }
    }

    fn read_cobertura(&mut self, report: &str, files: &RepoFiles) -> Result<(), roxmltree::Error> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(report, options)?;
        let all = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
        let sources = Vec::from_iter(all("source").filter_map(|source| source.text()));
        for class in all("class") {
            let name = class.attribute("filename").unwrap_or_default();
            let in_sources = sources.iter().map(|source| format!("{}/{name}", source.trim()));
            let Some(path) = files.wanted_among(in_sources.chain([name.to_owned()])) else { continue };
            for line in class.descendants().filter(|node| node.has_tag_name("line")) {
                if let Some((Ok(number), hits)) =
                    line.attribute("number").map(str::parse).zip(line.attribute("hits"))
                {
                    self.add(&path, number, hits);
                }
            }
        }
        Ok(())
    }

    /// Each record is `IMPORT_PATH/FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS HITS`.
    fn read_go(&mut self, report: &str, files: &RepoFiles) {
        for (named, block) in report.lines().skip(1).filter_map(|record| record.rsplit_once(':')) {
            // The module's path stands in place of its folder.
            let tails = named.match_indices('/').map(|(slash, _)| named[slash + 1..].to_owned());
            if let [first, _, last, _, _, hits] = Vec::from_iter(block.split(['.', ',', ' ']))[..]
                && let (Ok(first), Ok(last)) = (first.parse::<u32>(), last.parse())
                && let Some(path) = files.wanted_among(tails)
            {
                (first..=last).take(LONGEST_BLOCK).for_each(|line| self.add(&path, line, hits));
            }
        }
    }
}

impl RepoFiles<'_> {
    /// The file that the first of `names` to mean one means, if it is wanted.
    fn wanted_among(&self, names: impl IntoIterator<Item = String>) -> Option<String> {
        let path = names.into_iter().find_map(|name| self.find(&name))?;
        self.wanted.contains(&RepoPath::from_display(&path)).then_some(path)
    }

    fn find(&self, name: &str) -> Option<String> {
        let name = Path::new(name.trim().trim_start_matches("./"));
        let from_root = match name.strip_prefix(self.root) {
            Ok(inside) => inside.to_owned(),
            Err(_) => Path::new(self.dir.as_deref().unwrap_or_default()).join(name),
        };
        [&from_root, name].into_iter().find_map(|path| self.all.get(path.to_str()?).cloned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_gives_the_same_lines_and_no_other_files() {
        let class = |name| {
            format!("<class filename='{name}'><line number='1' hits='3'/><line number='2' hits='0'/></class>")
        };
        let reports = [
            "TN:\r\nSF:/w/app/src/a\r\nDA:1,3\r\nDA:2,0,sum\r\nend_of_record\r\nSF:/w/src/a\r\nDA:2,1\r\n"
                .to_owned(),
            "\u{feff}SF:src/a\nDA:1,0\nDA:1,3\nDA:2,0\nSF:/w/node_modules/app/src/a\nDA:2,1\n".to_owned(),
            format!(
                "<!DOCTYPE coverage SYSTEM 'c.dtd'><coverage><source>/w/app/src</source>{}</coverage>",
                class("a")
            ),
            "mode: set\nexample.com/m/src/a:1.5,1.9 1 1\nexample.com/m/src/a:1.9,2.3 1 0\n".to_owned(),
        ];
        let all = BTreeSet::from(["a", "src/a", "app/src/a"].map(String::from));
        let wanted = [RepoPath::new("app/src/a")];
        let files =
            RepoFiles { all: &all, wanted: &wanted, root: Path::new("/w"), dir: Some("app".to_owned()) };
        for report in reports {
            let coverage = Coverage::read(&report, &files).unwrap();
            assert_eq!(
                [0, 1, 2].map(|line| coverage.ran("app/src/a", line)),
                [Some(true), Some(false), None],
                "{report}"
            );
            assert_eq!(coverage.0.len(), 1);
        }
        assert!(Coverage::read("{}", &files).unwrap_err().contains("LCOV"));
    }
}
