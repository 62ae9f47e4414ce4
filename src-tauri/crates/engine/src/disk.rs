//! The disk that Muster uses for a project, and giving some of it back.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use muster_api::{DiskUse, JobKind, Place, Project, Reclaimable};
use muster_domain::{ProjectId, naming};
use muster_git::Bench;
use tokio::task::block_in_place;

use crate::job::{Order, Site};
use crate::{Caller, Engine, Error, Result};

/// The unit of `st_blocks`.
const BLOCK: u64 = 512;

impl Engine {
    pub async fn disk_use(&self, caller: &Caller, project: ProjectId) -> Result<DiskUse> {
        caller.require_person("measure the disk")?;
        let project = self.project(caller, project).await?;
        let folders = [self.worktrees_of(&project), self.benches_of(&project), self.trash_of(&project)];
        let [worktrees, checks, trash] = block_in_place(|| folders.map(|folder| size_within(&folder)));
        let worktrees = worktrees + block_in_place(|| size_within(&self.desks_of(&project)));
        Ok(DiskUse { worktrees, checks, trash })
    }

    pub async fn reclaim(&self, caller: &Caller, id: ProjectId, what: Reclaimable) -> Result<DiskUse> {
        caller.require_person("free disk space")?;
        let project = self.project(caller, id).await?;
        match what {
            Reclaimable::Checks => self.remove_idle_benches(&project).await?,
            Reclaimable::Trash => remove(&self.trash_of(&project))?,
        }
        self.disk_use(caller, id).await
    }

    pub(crate) fn worktrees_of(&self, project: &Project) -> PathBuf {
        self.home.worktrees().join(folder_name(project))
    }

    pub(crate) fn benches_of(&self, project: &Project) -> PathBuf {
        self.home.benches().join(folder_name(project))
    }

    pub(crate) fn desks_of(&self, project: &Project) -> PathBuf {
        self.home.desks().join(folder_name(project))
    }

    pub(crate) fn trash_of(&self, project: &Project) -> PathBuf {
        self.home.trash().join(folder_name(project))
    }

    async fn remove_idle_benches(&self, project: &Project) -> Result<()> {
        let (repo, folder) = (self.repos.open(project)?, self.benches_of(project));
        let trusted = self.read_trusted(project).await.ok();
        let names = entries(&folder)
            .filter(|it| it.path().is_dir())
            .filter_map(|it| it.file_name().into_string().ok());
        for lease in names.filter_map(|name| repo.benches.try_lease(&folder, name, usize::MAX)) {
            let mut ports = lease.memo().ports;
            let bench = repo.git(|git| Ok(git.find_bench(&lease.path)))?;
            if let Some((bench, trusted)) = bench.as_ref().zip(trusted.as_ref())
                && let Some(command) = &trusted.config.worktree.teardown
            {
                let site = Site {
                    ports: ports.clone(),
                    ..self.site(project, bench.worktree(), Place::Checks, trusted).await?
                };
                let teardown =
                    site.process(self, &project.path, Order::shell(JobKind::Teardown, "teardown", command));
                let end = teardown.run(&self.stopping, |_| {}).await;
                tracing::debug!(?end, "tore a bench down");
            }
            repo.git(|_| bench.map_or(Ok(()), Bench::remove))?;
            remove(&lease.path)?;
            let _ = fs::remove_file(lease.memo_path());
            self.ports.release(&mut ports);
        }
        Ok(())
    }
}

fn folder_name(project: &Project) -> String {
    naming::slug(project.id.0, &project.name)
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        block_in_place(|| fs::remove_dir_all(folder)).map_err(Error::at(folder))
    } else {
        Ok(())
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// It follows no link.
fn size_within(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| {
        let file = entry.metadata().ok()?;
        Some(file.blocks() * BLOCK + if file.is_dir() { size_within(&entry.path()) } else { 0 })
    };
    entries(folder).filter_map(size).sum()
}
