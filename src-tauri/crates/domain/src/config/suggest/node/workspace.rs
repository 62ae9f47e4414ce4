//! The packages of a workspace of npm, pnpm, Yarn or Bun, and their checks.

use std::collections::BTreeSet;

use serde_json::Value;
use yaml_rust2::YamlLoader;

use super::{DEPENDENCY_LISTS, PackageCheck, checks, manifest_in};
use crate::config::Config;
use crate::config::suggest::coverage::{self, MOST_PACKAGES, Package};
use crate::config::suggest::folders::{self, last_name, resolve};
use crate::config::suggest::{Survey, texts};

/// With one of these words, a script runs other scripts in the packages.
const IN_PACKAGES: [&str; 7] =
    ["-r", "--recursive", "recursive", "-ws", "--ws", "--workspaces", "workspaces"];
/// The other words of a script that does nothing else.
const PLAIN_WORDS: [&str; 7] = ["npm", "pnpm", "yarn", "run", "--if-present", "--parallel", "--stream"];
/// These run the packages' scripts in an order, and with preparations, of the project's own choosing.
const TASK_RUNNERS: [&str; 3] = ["turbo", "nx", "lerna"];

pub(super) struct Workspace<'a> {
    survey: &'a Survey<'a>,
    root: &'a Value,
    tool: &'a str,
    packages: Vec<Package>,
}

impl<'a> Workspace<'a> {
    /// It has no packages if the project is no workspace.
    pub fn new(survey: &'a Survey<'a>, root: &'a Value, tool: &'a str) -> Self {
        let named = |folder: &str| {
            let name = manifest_in(survey, folder)["name"].as_str().unwrap_or(last_name(folder)).to_owned();
            Package { folder: folder.to_owned(), import_name: Some(name), dependencies: Vec::new() }
        };
        let mut packages = Vec::from_iter(member_folders(survey, root, tool).into_iter().map(named));
        for at in 0..packages.len() {
            let folder = &packages[at].folder;
            packages[at].dependencies = local_dependencies(folder, &manifest_in(survey, folder), &packages);
        }
        Self { survey, root, tool, packages }
    }

    /// Suggests the root's checks and the packages', so that no script is run twice.
    pub fn suggest_checks(&self, config: &mut Config) {
        let mut of_root = checks(self.survey, self.root, self.tool);
        if self.packages.len() > MOST_PACKAGES {
            let for_all = self.checks_of_all_at_once(&of_root);
            of_root.extend(for_all);
        } else {
            of_root.retain(|check| !self.only_runs_packages(check));
            self.suggest_for_each_package(config, &of_root);
        }
        for PackageCheck { name, command, .. } in of_root {
            config.suggest_check(self.tool, name, &command);
        }
    }

    fn suggest_for_each_package(&self, config: &mut Config, of_root: &[PackageCheck]) {
        let is_run_by_root =
            |name: &str| of_root.iter().any(|check| check.name == name && self.runs_packages(check));
        let used_by_all = local_dependencies("", self.root, &self.packages);
        let paths = coverage::paths_of(self.survey, &self.packages, &used_by_all);
        for (package, paths) in self.packages.iter().zip(paths) {
            let builds = self.builds_before(package);
            for PackageCheck { name, command, .. } in self.checks_of(package) {
                if !is_run_by_root(name) {
                    config.suggest_check_in(
                        &package.folder,
                        name,
                        &format!("{builds}{command}"),
                        paths.clone(),
                    );
                }
            }
        }
    }

    /// One check for each script that packages have and the root lacks.
    fn checks_of_all_at_once(&self, of_root: &[PackageCheck]) -> Vec<PackageCheck> {
        let mut for_all = Vec::<PackageCheck>::new();
        for check in self.packages.iter().flat_map(|package| self.checks_of(package)) {
            let command = match (self.tool, check.script) {
                ("npm", Some(script)) => format!("npm run {script} --workspaces --if-present"),
                ("pnpm", Some(script)) => format!("pnpm --recursive run {script}"),
                _ => continue,
            };
            let is_new = for_all.iter().all(|other| other.script != check.script);
            if is_new && of_root.iter().all(|other| other.name != check.name) {
                for_all.push(PackageCheck { command, ..check });
            }
        }
        for_all
    }

    fn checks_of(&self, package: &Package) -> Vec<PackageCheck> {
        let manifest = manifest_in(self.survey, &package.folder);
        self.survey.within(&package.folder, |survey| checks(survey, &manifest, self.tool))
    }

    /// The commands that build what `package` depends on. Each check has its own, since any other may be skipped.
    fn builds_before(&self, package: &Package) -> String {
        let mut ordered = Vec::new();
        self.add_dependencies(package, &mut BTreeSet::from([package.folder.as_str()]), &mut ordered);
        ordered.retain(|folder| manifest_in(self.survey, folder)["scripts"]["build"].is_string());
        let build = |folder: &str| {
            let route = folders::route(&package.folder, folder);
            format!("(cd {} && {} run build) && ", shell_words::quote(&route), self.tool)
        };
        ordered.into_iter().map(build).collect()
    }

    /// Adds each dependency after its own dependencies.
    fn add_dependencies<'s>(
        &'s self,
        of: &Package,
        seen: &mut BTreeSet<&'s str>,
        ordered: &mut Vec<&'s str>,
    ) {
        for dependency in self.packages.iter().filter(|it| of.dependencies.contains(&it.folder)) {
            if seen.insert(&dependency.folder) {
                self.add_dependencies(dependency, seen, ordered);
                ordered.push(&dependency.folder);
            }
        }
    }

    fn words_of(&self, check: &PackageCheck) -> Vec<&str> {
        let script = check.script.and_then(|name| self.root["scripts"][name].as_str());
        script.unwrap_or_default().split_whitespace().collect()
    }

    fn runs_packages(&self, check: &PackageCheck) -> bool {
        let words = self.words_of(check);
        // `-r` also means `--require`, to Node and to Mocha.
        let has_manager = words.contains(&self.tool);
        words.iter().any(|word| TASK_RUNNERS.contains(word) || (has_manager && IN_PACKAGES.contains(word)))
    }

    /// Whether the root's script is no more than `npm test --workspaces`, so that the packages' checks replace it.
    fn only_runs_packages(&self, check: &PackageCheck) -> bool {
        let Some(script) = check.script.filter(|_| !self.packages.is_empty()) else { return false };
        let has_hook =
            ["pre", "post"].iter().any(|when| self.root["scripts"][format!("{when}{script}")].is_string());
        let is_plain =
            |word: &&str| *word == script || PLAIN_WORDS.contains(word) || IN_PACKAGES.contains(word);
        !has_hook && self.runs_packages(check) && self.words_of(check).iter().all(is_plain)
    }
}

/// pnpm reads only its own file, and the others only `package.json`. A glob with `!` takes folders away.
pub(super) fn member_folders<'a>(survey: &Survey<'a>, root: &Value, tool: &str) -> BTreeSet<&'a str> {
    let globs: Vec<String> = if tool == "pnpm" {
        let documents = YamlLoader::load_from_str(&survey.text("pnpm-workspace.yaml")).unwrap_or_default();
        let listed = documents.first().and_then(|it| it["packages"].as_vec()).into_iter().flatten();
        listed.filter_map(|glob| Some(glob.as_str()?.to_owned())).collect()
    } else {
        texts(&root["workspaces"]).chain(texts(&root["workspaces"]["packages"])).map(str::to_owned).collect()
    };
    let mut candidates = survey.folders_with("package.json");
    candidates.retain(|folder| !folder.split('/').any(|name| name == "node_modules"));

    let mut ordered = Vec::from_iter(globs.iter().map(String::as_str));
    // For npm a later glob brings a folder back. For pnpm an exclusion wins wherever it stands.
    if tool == "pnpm" {
        ordered.sort_by_key(|glob| glob.starts_with('!'));
    }
    let mut members = BTreeSet::new();
    for glob in ordered {
        match glob.strip_prefix('!') {
            Some(excluded) => {
                members = &members - &BTreeSet::from_iter(folders::matching(&candidates, excluded));
            }
            None => members.extend(folders::matching(&candidates, glob)),
        }
    }
    members
}

/// The folders that a manifest depends on: by a package's name, by an alias for one, or by a path.
fn local_dependencies(folder: &str, manifest: &Value, packages: &[Package]) -> Vec<String> {
    let mut found = Vec::new();
    for (name, version) in DEPENDENCY_LISTS.iter().filter_map(|list| manifest[list].as_object()).flatten() {
        let version = version.as_str().unwrap_or_default();
        let (protocol, target) = version.split_once(':').unwrap_or(("", version));
        let aliased =
            target.rsplit_once('@').map_or(target, |(name, _)| if name.is_empty() { target } else { name });
        let is_named =
            |it: &&Package| it.import_name.as_ref().is_some_and(|own| own == name || own == aliased);
        found.extend(packages.iter().filter(is_named).map(|package| package.folder.clone()));
        if ["file", "link", "portal"].contains(&protocol) || target.starts_with('.') {
            found.extend(resolve(folder, target));
        }
    }
    found
}
