//! `muster.toml`. It is read from the user's checkout and never from a worktree, where an agent writes.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use muster_api::Project;
use muster_domain::config::Config;

use crate::task::TaskHandle;
use crate::{Engine, Error, Result};

const NAME: &str = "muster.toml";

pub(crate) struct ConfigFile {
    pub path: PathBuf,
    /// Empty if there is no such file.
    pub text: String,
}

impl ConfigFile {
    pub fn path_in(checkout: &Path) -> PathBuf {
        checkout.join(NAME)
    }

    pub fn open(checkout: &Path) -> Result<Self> {
        let path = Self::path_in(checkout);
        let cause = match fs::read_to_string(&path) {
            Ok(text) => return Ok(Self { path, text }),
            Err(error) => match error.kind() {
                ErrorKind::NotFound if !path.is_symlink() => return Ok(Self { path, text: String::new() }),
                ErrorKind::InvalidData => "it is not UTF-8".to_owned(),
                _ => error.to_string(),
            },
        };
        Err(Error::BadConfig { path, cause })
    }

    pub fn parse(&self) -> Result<Config> {
        Config::parse(&self.text).map_err(|error| self.misread(&error))
    }

    /// Changes the file to say what `config` does. No reader sees it half written.
    pub fn save(&self, config: &Config) -> Result<()> {
        let text = config.written_into(&self.text).map_err(|error| self.misread(&error))?;
        if text == self.text {
            return Ok(());
        }
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let draft = path.with_extension("toml.muster-new");
        let write = || {
            fs::write(&draft, text)?;
            path.metadata().map_or(Ok(()), |old| fs::set_permissions(&draft, old.permissions()))?;
            fs::rename(&draft, &path)
        };
        write().map_err(Error::at(&path))
    }

    fn misread(&self, cause: &dyn ToString) -> Error {
        Error::BadConfig { path: self.path.clone(), cause: cause.to_string() }
    }
}

pub(crate) fn read(checkout: &Path) -> Result<Config> {
    ConfigFile::open(checkout)?.parse()
}

/// Settings whose commands the person has trusted. No command is taken from anywhere else.
pub(crate) struct Trusted {
    pub config: Config,
    /// Names the commands.
    pub digest: String,
}

impl Engine {
    pub(crate) async fn trusted(&self, project: &Project, config: Config) -> Result<Trusted> {
        let digest = config.commands_digest();
        if digest.is_some() && digest != self.store.trusted(project.id).await? {
            return Err(Error::Untrusted);
        }
        Ok(Trusted { config, digest: digest.unwrap_or_default() })
    }

    pub(crate) async fn read_trusted(&self, project: &Project) -> Result<Trusted> {
        self.trusted(project, read(&project.path)?).await
    }
}

impl<Hold> TaskHandle<'_, Hold> {
    /// For the gates. A checkout that is on a branch from before the file must not switch them off, so then
    /// the target's own copy counts.
    pub fn gate_config(&self) -> Result<Config> {
        let mut file = ConfigFile::open(&self.project.path)?;
        if !file.path.exists() {
            let committed = self.git(|git| Ok(git.committed_file(&self.record.target, NAME)))?;
            file.text = String::from_utf8_lossy(&committed.unwrap_or_default()).into_owned();
        }
        file.parse()
    }
}
