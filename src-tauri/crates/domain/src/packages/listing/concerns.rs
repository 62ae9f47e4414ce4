//! What is odd about a package that a lockfile adds or changes.

use std::collections::BTreeSet;

use super::attribution::Move;
use crate::packages::changes::{Concern, ConcernKind};
use crate::packages::lock::{Lock, Source};

pub(super) struct Inspector<'a> {
    old: &'a Lock,
    new: &'a Lock,
    /// The registries that the project used already.
    usual_registries: BTreeSet<&'a Source>,
    /// Some registries publish no hashes, and then a missing one says nothing.
    has_hashes: bool,
}

impl<'a> Inspector<'a> {
    pub fn new(old: &'a Lock, new: &'a Lock) -> Self {
        let sources = old.packages.values().flat_map(|package| &package.sources);
        Self {
            old,
            new,
            usual_registries: sources.filter(|source| matches!(source, Source::Registry(_))).collect(),
            has_hashes: old.packages.values().chain(new.packages.values()).any(|it| !it.hashes.is_empty()),
        }
    }

    pub fn concerns(&self, Move { from, to }: Move) -> Vec<Concern> {
        let Some((id, package)) = to.and_then(|id| self.new.packages.get_key_value(id)) else {
            return Vec::new();
        };
        let same_version = self.old.packages.get(id);
        let earlier = same_version.or_else(|| self.old.packages.get(from?));
        let mut found = Vec::new();
        let mut note = |kind, what: &str| found.push(concern(kind, &id.name, what));

        if package.has_install_script && same_version.is_none_or(|it| !it.has_install_script) {
            note(ConcernKind::InstallScript, "runs a script as it is installed");
        }
        for source in &package.sources {
            let (Source::Registry(place) | Source::Elsewhere(place)) = source;
            // A registry that other packages use is still a new one for a package that came from elsewhere.
            if !earlier.map_or(self.usual_registries.contains(source), |it| it.sources.contains(source)) {
                note(ConcernKind::OtherSource, &format!("comes from {place}"));
            }
        }
        if package.lacks_hash {
            match earlier {
                Some(earlier) if !earlier.lacks_hash => note(ConcernKind::LostHash, "has lost its hash"),
                None if self.has_hashes && package.sources.is_empty() => {
                    note(ConcernKind::LostHash, "has no hash");
                }
                _ => {}
            }
        }
        if same_version.is_some_and(|it| package.has_other_hash_than(it)) {
            note(ConcernKind::ChangedHash, "has another hash, though its version is the same");
        }
        found
    }
}

pub(super) fn concern(kind: ConcernKind, package: &str, what: &str) -> Concern {
    Concern { kind, package: package.to_owned(), message: format!("{package} {what}") }
}
