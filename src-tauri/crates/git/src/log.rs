//! Reading commits.

use std::collections::HashSet;

use bstr::ByteSlice;
use muster_domain::ObjectId;
use muster_domain::commit_message::Author;

use crate::command::parse_id;
use crate::commit::OWN_EMAIL;
use crate::{Error, Repository, Result};

const FORMAT: &str = "--format=%H%n%T%n%P%n%an%n%ae%n%ad%n%B";

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub author: Author,
    pub message: String,
}

impl Commit {
    /// Whether [`Repository::private_commit`] made it.
    pub fn is_private(&self) -> bool {
        self.author.email == OWN_EMAIL
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Repository {
    pub fn read_commit(&self, id: &ObjectId) -> Result<Commit> {
        self.log(&["--no-walk", id.as_str()])?.pop().ok_or_else(|| Error::UnknownRevision(id.to_string()))
    }

    /// The commits that `head` has and `base` lacks, parents first.
    pub fn commits_between(&self, base: &ObjectId, head: &ObjectId) -> Result<Vec<Commit>> {
        self.log(&["--topo-order", "--reverse", &format!("{base}..{head}")])
    }

    /// Like [`Self::commits_between`], but follows only first parents.
    pub fn first_parents_between(&self, base: &ObjectId, head: &ObjectId) -> Result<Vec<Commit>> {
        self.log(&["--first-parent", "--reverse", &format!("{base}..{head}")])
    }

    /// Those of `commits` that still exist, and that `tip` lacks.
    pub fn not_within(&self, commits: &[&ObjectId], tip: &ObjectId) -> Result<HashSet<ObjectId>> {
        let range = Vec::from_iter(commits.iter().map(|commit| format!("{commit}\n"))).concat();
        let list = self.git().args(["rev-list", "--ignore-missing", "--stdin"]);
        let listed = list.input(format!("{range}^{tip}\n")).run()?;
        let mut listed = listed.lines().map(parse_id).collect::<Result<HashSet<_>>>()?;
        listed.retain(|commit| commits.contains(&commit));
        Ok(listed)
    }

    fn log(&self, range: &[&str]) -> Result<Vec<Commit>> {
        let options =
            ["log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--date=raw", FORMAT];
        let output = self.git().args(options).args(range.iter().copied()).args(["--"]).run()?;
        crate::command::records(&output).map(parse_commit).collect()
    }
}

fn parse_commit(record: &[u8]) -> Result<Commit> {
    let text = |field: &[u8]| field.to_str_lossy().into_owned();
    let [id, tree, parents, name, email, date, message] = record.splitn_str(7, "\n").collect::<Vec<_>>()[..]
    else {
        return Err(Error::Unexpected(text(record)));
    };
    Ok(Commit {
        id: parse_id(id)?,
        tree: parse_id(tree)?,
        parents: parents.fields().map(parse_id).collect::<Result<_>>()?,
        author: Author { name: text(name), email: text(email), date: text(date) },
        message: text(message.trim_end()),
    })
}
