//! The paths that a package's checks cover: all of the repository but the packages that it doesn't use.
//!
//! A manifest doesn't list everything that a package uses, so its files are also searched for the names and paths of
//! the others. A false match only makes a check run more often.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Survey;
use super::folders::{is_within, last_name, parent, resolve};
use crate::config::Pattern;

/// With more packages, a check for each would be too many to read and to run.
pub(super) const MOST_PACKAGES: usize = 20;
/// With more source files, searching them takes too long, and every check covers everything.
const MOST_SOURCES: usize = 10_000;
const SOURCE_ENDINGS: [&str; 28] = [
    "astro", "cfg", "cjs", "css", "cts", "go", "html", "ini", "js", "json", "jsonc", "jsx", "less", "mdx",
    "mjs", "mod", "mts", "py", "rs", "scss", "sh", "svelte", "toml", "ts", "tsx", "txt", "vue", "yaml",
];
/// Settings that let a package import another under any name.
const ALIAS_KEYS: [&str; 3] = ["\"paths\"", "alias", "moduleNameMapper"];
/// Signs that a file builds a path upwards, piece by piece.
const UPWARD_STEPS: [&str; 4] = ["'..'", "\"..\"", ".parent", "dirname("];

/// The start of a quoted text, or a path that leads upwards.
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'`][A-Za-z0-9_@./-]+|\.\./[A-Za-z0-9_@./-]*"#).expect("it is valid"));

pub(super) struct Package {
    pub folder: String,
    /// The name by which any other package can import it, even one that doesn't declare it.
    pub import_name: Option<String>,
    /// The folders of the dependencies that it declares.
    pub dependencies: Vec<String>,
}

/// The `paths` for each package's checks. They are empty for one that covers everything.
pub(super) fn paths_of(survey: &Survey, packages: &[Package], used_by_all: &[String]) -> Vec<Vec<Pattern>> {
    let sources = Vec::from_iter(survey.paths.iter().copied().filter(|path| is_source(path)));
    if packages.len() < 2 || sources.len() > MOST_SOURCES {
        return vec![Vec::new(); packages.len()];
    }
    let layout = Layout { survey, packages, shared: shared_paths(survey, packages), sources };
    let mut common = Vec::from_iter(used_by_all.iter().flat_map(|folder| layout.overlapping(folder)));
    common.extend(layout.areas().filter(|area| layout.may_be_used_unseen(*area)));

    // Each area is searched once, and only if some package leads to it.
    let mut uses = vec![None; layout.areas().len()];
    let mut paths = Vec::new();
    for package in 0..packages.len() {
        let mut reached = BTreeSet::new();
        let mut waiting = [&[package], &common[..]].concat();
        while let Some(area) = waiting.pop() {
            if reached.insert(area) {
                waiting.extend(uses[area].get_or_insert_with(|| layout.used_by(area)).iter());
            }
        }
        paths.push(layout.patterns(package, &reached));
    }
    paths
}

/// A repository, divided into numbered areas: first the packages, and then the shared paths.
struct Layout<'a> {
    survey: &'a Survey<'a>,
    packages: &'a [Package],
    shared: Vec<&'a str>,
    sources: Vec<&'a str>,
}

impl Layout<'_> {
    fn areas(&self) -> std::ops::Range<usize> {
        0..self.packages.len() + self.shared.len()
    }

    fn path(&self, area: usize) -> &str {
        self.packages.get(area).map_or_else(|| self.shared[area - self.packages.len()], |it| &it.folder)
    }

    /// The areas that hold `path`, or that it holds.
    fn overlapping(&self, path: &str) -> Vec<usize> {
        self.areas()
            .filter(|area| is_within(path, self.path(*area)) || is_within(self.path(*area), path))
            .collect()
    }

    /// True of a folder whose name the search can't match, and of aliases in settings that tools find by themselves.
    fn may_be_used_unseen(&self, area: usize) -> bool {
        let path = self.path(area);
        if area < self.packages.len() {
            return !path.chars().all(|c| c.is_ascii_alphanumeric() || "_@./-".contains(c));
        }
        let is_settings = path.starts_with("tsconfig") || path.contains(".config.");
        is_settings && ALIAS_KEYS.iter().any(|key| self.survey.text(path).contains(key))
    }

    fn used_by(&self, area: usize) -> BTreeSet<usize> {
        let own = self.path(area);
        let declared = self.packages.get(area).into_iter().flat_map(|package| &package.dependencies);
        let mut used = BTreeSet::from_iter(declared.flat_map(|folder| self.overlapping(folder)));
        // One package may lie within another.
        used.extend(self.overlapping(own));
        for file in self.sources.iter().filter(|file| is_within(file, own)) {
            let text = self.survey.text(file);
            let steps_up = UPWARD_STEPS.iter().any(|step| text.contains(step));
            for mention in mentions(&text) {
                let beside_file = resolve(parent(file), mention).filter(|path| !is_within(path, own));
                if let Some(path) = beside_file.filter(|path| !path.is_empty() || mention.contains("..")) {
                    used.extend(self.overlapping(&path));
                }
                used.extend(self.packages_meant_by(mention, own, steps_up));
            }
        }
        used
    }

    /// The packages that `mention` may be the name of, or a path into from the root or from the working folder.
    fn packages_meant_by(&self, mention: &str, working_folder: &str, steps_up: bool) -> Vec<usize> {
        let paths = [resolve("", mention), resolve(working_folder, mention)];
        let is_meant = |package: &Package| {
            package.import_name.as_ref().is_some_and(|name| is_within(mention, name))
                || paths.iter().flatten().any(|path| is_within(path, &package.folder))
                || (steps_up && is_within(mention, last_name(&package.folder)))
        };
        (0..self.packages.len()).filter(|area| is_meant(&self.packages[*area])).collect()
    }

    fn patterns(&self, package: usize, reached: &BTreeSet<usize>) -> Vec<Pattern> {
        let used = Vec::from_iter(reached.range(..self.packages.len()).copied());
        if used.len() == self.packages.len() {
            return Vec::new();
        }
        let folders = [package].into_iter().chain(used.into_iter().filter(|other| *other != package));
        let mut globs = Vec::from_iter(folders.map(|area| globset::escape(self.path(area))));
        let (hidden, visible): (Vec<&str>, _) = self.shared.iter().partition(|path| path.starts_with('.'));
        globs.extend(visible.into_iter().map(globset::escape));
        // One glob is shorter, and also covers a later `.npmrc` or `.cargo`.
        if !hidden.is_empty() {
            globs.push(".*".to_owned());
        }
        globs.into_iter().map(Pattern::try_from).collect::<Result<_, _>>().unwrap_or_default()
    }
}

/// The outermost files and folders that are in no package, and hold none.
fn shared_paths<'a>(survey: &Survey<'a>, packages: &[Package]) -> Vec<&'a str> {
    let holds_a_package = |folder: &str| packages.iter().any(|package| is_within(&package.folder, folder));
    let outermost = |file: &'a str| {
        let mut folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
        folders.find(|folder| !holds_a_package(folder)).unwrap_or(file)
    };
    let outside = survey.paths.iter().filter(|file| !packages.iter().any(|it| is_within(file, &it.folder)));
    Vec::from_iter(BTreeSet::from_iter(outside.map(|file| outermost(file))))
}

/// A file with no ending may be a script, or a link whose text is its target.
fn is_source(path: &str) -> bool {
    let ending = last_name(path).trim_start_matches('.').rsplit_once('.').map(|(_, ending)| ending);
    ending.is_none_or(|ending| SOURCE_ENDINGS.contains(&ending)) && !path.contains("-lock.")
}

/// What may be a path or a package's name. The first word of a quoted sentence is neither.
fn mentions(text: &str) -> BTreeSet<&str> {
    let found =
        MENTION.find_iter(text).filter(|it| it.as_str().contains('/') || !text[it.end()..].starts_with(' '));
    found.map(|it| it.as_str().trim_start_matches(['"', '\'', '`'])).collect()
}
