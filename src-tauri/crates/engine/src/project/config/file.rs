//! `muster.toml` as one branch has committed it, with the person's uncommitted edits on top.

use std::path::{Path, PathBuf};

use muster_domain::config::Config;
use muster_git::Repository;

use super::NAME;
use super::versions::Versions;
use crate::base::files::write_atomically;
use crate::{Error, Result};

pub(crate) struct ConfigFile {
    /// The file's path in the checkout.
    path: PathBuf,
    /// The branch whose committed file counts.
    branch: String,
    versions: Versions,
    /// The `target` of another branch's file, which led to this one.
    pub named_target: Option<String>,
}

impl ConfigFile {
    pub fn path_in(checkout: &Path) -> PathBuf {
        checkout.join(NAME)
    }

    pub fn on(git: &Repository, branch: &str) -> muster_git::Result<Self> {
        let path = Self::path_in(git.root());
        let versions = Versions::read(git, branch, NAME)?;
        Ok(Self { path, branch: branch.to_owned(), versions, named_target: None })
    }

    pub fn branch(&self) -> &str {
        &self.branch
    }

    pub fn is_committed(&self) -> bool {
        self.versions.committed.is_some()
    }

    /// The branch whose file counts, if the checkout is on another version of it.
    pub fn other_branch(&self) -> Option<&str> {
        (self.versions.head != self.versions.committed).then_some(&self.branch)
    }

    /// Changes when the checkout's file does, or the committed one.
    pub fn version(&self) -> String {
        let committed = self.other_branch().and(self.versions.committed.as_deref()).unwrap_or_default();
        let texts = [self.own_bytes().unwrap_or_default(), committed].concat();
        Config::version_of(&String::from_utf8_lossy(&texts))
    }

    /// The settings in force.
    pub fn parse(&self) -> Result<Config> {
        let is_deleted = matches!(self.versions.working, Ok(None));
        let config = if self.other_branch().is_none() {
            self.own()?
        } else if self.versions.is_edited() && !is_deleted {
            self.in_force_with(&self.own()?)?
        } else {
            self.committed()?
        };
        Ok(Config { target: self.named_target.clone().or(config.target), ..config })
    }

    /// What the checkout's file says by itself.
    pub fn own(&self) -> Result<Config> {
        parse(self.own_bytes()?, &self.path)
    }

    /// Edits the checkout's file so that `wanted` is in force. No reader sees it half written.
    pub fn save(&self, wanted: &Config) -> Result<()> {
        let (own, before) = (self.own()?, self.parse()?);
        let edited = if self.other_branch().is_none() && self.named_target.is_none() {
            wanted.clone()
        } else {
            let edited = own.with_change(&before, wanted).map_err(|error| misread(&self.path, &error))?;
            // If the checkout's version already has the wanted value, no edit to it can override the branch's.
            if (Config { target: wanted.target.clone(), ..self.in_force_with(&edited)? }) != *wanted {
                return Err(Error::OtherConfig(self.branch.clone()));
            }
            edited
        };

        let old = String::from_utf8_lossy(self.own_bytes()?);
        let text = edited.written_into(&old).map_err(|error| misread(&self.path, &error))?;
        if text == old {
            return Ok(());
        }
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        write_atomically(&path, &text, 0o666).map_err(Error::at(&path))
    }

    /// What is in force when the checkout's file says `own`.
    fn in_force_with(&self, own: &Config) -> Result<Config> {
        if self.other_branch().is_none() {
            return Ok(own.clone());
        }
        // If the file at `HEAD` is invalid, everything in the working file counts as the person's edit.
        let head = parse(self.versions.head.as_deref().unwrap_or_default(), &self.path).unwrap_or_default();
        self.committed()?.with_change(&head, own).map_err(|error| misread(&self.path, &error))
    }

    fn committed(&self) -> Result<Config> {
        let name = format!("{}:{NAME}", self.branch);
        parse(self.versions.committed.as_deref().unwrap_or_default(), name.as_ref())
    }

    /// A missing file falls back to `HEAD`'s, since a sparse checkout may have left it out.
    fn own_bytes(&self) -> Result<&[u8]> {
        let working = self.versions.working.as_ref().map_err(|error| misread(&self.path, error))?;
        Ok(working.as_deref().or(self.versions.head.as_deref()).unwrap_or_default())
    }
}

fn parse(bytes: &[u8], path: &Path) -> Result<Config> {
    let text = str::from_utf8(bytes).map_err(|_| misread(path, &"it is not UTF-8"))?;
    Config::parse(text).map_err(|error| misread(path, &error))
}

fn misread(path: &Path, cause: &dyn ToString) -> Error {
    Error::BadConfig { path: path.to_owned(), cause: cause.to_string() }
}
