//! Showing and changing a project's `muster.toml`, and trusting its commands.

use muster_api::{Problem, Project, SaveSettings, Settings, Trust};
use muster_domain::ProjectId;
use muster_domain::actor::PERSON;
use muster_domain::config::Config;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Status;

use crate::config::{self, ConfigFile};
use crate::{Caller, Engine, Error, Result};

impl Engine {
    pub async fn settings(&self, caller: &Caller, project: ProjectId) -> Result<Settings> {
        let project = self.project(caller, project).await?;
        let read = ConfigFile::open(&project.path).and_then(|file| Ok((file.parse()?, file.text)));
        let problem = read.as_ref().err().map(Problem::of);
        let (config, text) = read.ok().unzip();
        let commands = config.as_ref().and_then(Config::commands_digest);
        let trusted = self.store.trusted(project.id).await?;

        let read_file = |name: &str| std::fs::read_to_string(project.path.join(name)).ok();
        let suggested =
            config.clone().filter(|_| commands.is_none()).map(|it| it.with_suggestions(&read_file));
        Ok(Settings {
            path: ConfigFile::path_in(&project.path),
            problem,
            version: Config::version_of(&text.unwrap_or_default()),
            untrusted: commands.filter(|commands| Some(commands) != trusted.as_ref()),
            suggested: suggested.filter(|suggested| suggested.commands_digest().is_some()),
            config,
        })
    }

    pub async fn save_settings(
        &self,
        caller: &Caller,
        id: ProjectId,
        save: SaveSettings,
    ) -> Result<Settings> {
        caller.require_person("change the settings")?;
        let project = self.project(caller, id).await?;
        let file = ConfigFile::open(&project.path)?;
        if Config::version_of(&file.text) != save.version {
            return Err(Error::StaleSettings);
        }
        let before = file.parse()?;
        let target = match before.target == save.config.target {
            true => project.target.clone(),
            false => {
                self.repos.open(&project)?.git(|git| git.choose_target(save.config.target.as_deref()))?
            }
        };
        let was_trusted = self.trusted(&project, before).await.is_ok();
        file.save(&save.config)?;
        self.settings_changed(
            &Project { target, ..project },
            save.config.commands_digest().filter(|_| was_trusted),
        )
        .await?;
        self.settings(caller, id).await
    }

    pub async fn trust(&self, caller: &Caller, id: ProjectId, Trust { commands }: Trust) -> Result<Settings> {
        caller.require_person("trust a project's commands")?;
        let project = self.project(caller, id).await?;
        if config::read(&project.path)?.commands_digest().as_ref() != Some(&commands) {
            return Err(Error::StaleSettings);
        }
        self.settings_changed(&project, Some(commands)).await?;
        self.settings(caller, id).await
    }

    /// Records the project's target and any commands that are now trusted, which have yet to be run on the open tasks.
    pub(crate) async fn settings_changed(&self, project: &Project, trusted: Option<String>) -> Result<()> {
        let before = self.store.trusted(project.id).await?;
        let mut tx = self.store.begin().await?;
        tx.add_project(&project.name, &project.path, &project.target, project.demo).await?;
        if let Some(commands) = &trusted {
            tx.trust(project.id, commands).await?;
        }
        tx.record(Some(project.id), None, PERSON, &Happening::SettingsChanged).await?;
        tx.commit().await?;

        let started = self.started_tasks(project.id).await?.into_iter();
        for record in started.filter(|record| trusted.is_some() && record.state.is_open()) {
            let mut task = self.lock_own(record.key).await?;
            task.record.gates.requeue_untrusted();
            if trusted != before
                && task.record.gates.checks.take().is_some()
                && task.record.state.status() == Status::Completed
            {
                task.queue_checks(&task.newest_revision().await?);
            }
            task.save().await?;
        }
        Ok(())
    }
}
