//! What helps a person to read less of a diff.

use muster_domain::RevisionNumber;
pub use muster_domain::aids::{ChangedFunction, Group, Occurrence, Reading};
pub use muster_domain::tour::Tour;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AidsQuery {
    /// The diff's revision.
    pub revision: RevisionNumber,
    /// Also find where each renamed name remains, which searches the whole revision.
    #[serde(default)]
    pub remaining: bool,
}

/// They are of one revision against its base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Aids {
    pub revision: RevisionNumber,
    pub groups: Vec<Group>,
    pub reading: Reading,
    pub functions: Vec<ChangedFunction>,
    /// `null` unless the owner has given one.
    pub tour: Option<Tour>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NameQuery {
    pub revision: RevisionNumber,
    /// One word, such as a function's name.
    pub name: String,
}

/// Where a revision has a name. It goes by the name alone, so it includes other things that are called the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NameUses {
    pub name: String,
    /// By path and line.
    pub occurrences: Vec<Occurrence>,
    /// There are more than were looked at.
    pub truncated: bool,
}

/// A chapter of the owner's tour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewChapter {
    /// A few words
    pub title: String,
    /// Why these hunks are needed, in a sentence or two
    pub reason: String,
    /// Ids from `task_diff`
    #[serde(default)]
    pub hunks: Vec<String>,
    /// Paths of changed files, each of which stands for all of its hunks
    #[serde(default)]
    pub files: Vec<String>,
}
