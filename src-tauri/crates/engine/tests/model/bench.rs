//! A real engine with one task, on a real repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use muster_api::{Diff, DiffQuery, NewMcpToken, NewProject, NewTask, Start, Task, TaskCommand};
use muster_engine::actions::{connections, projects, tasks};
use muster_engine::board::adding;
use muster_engine::review::diff;
use muster_engine::{Caller, Engine, Home, HomeLock, TaskAddress, startup};
use tempfile::TempDir;

pub struct Bench {
    pub engine: Arc<Engine>,
    pub task: TaskAddress,
    pub checkout: PathBuf,
    pub worktree: PathBuf,
    lock: HomeLock,
    _folder: TempDir,
}

impl Bench {
    pub async fn new(files: &[(&str, String)]) -> Self {
        let folder = TempDir::new().unwrap();
        let checkout = folder.path().join("repo");
        fs::create_dir(&checkout).unwrap();
        for (name, text) in files {
            fs::write(checkout.join(name), text).unwrap();
        }
        muster_git::Repository::create_sample(&checkout, "Test", "test@example.com", "Start").unwrap();

        let lock = Home::at(folder.path().join("data")).lock().unwrap();
        let engine = startup::open(&lock, String::new()).await.unwrap();
        let new = NewProject { path: checkout.clone(), trust: false };
        let project = projects::add(&engine, &Caller::Person, new).await.unwrap().id;
        let new = NewTask { title: "Work".into(), ..NewTask::default() };
        let task = adding::add_task(&engine, &Caller::Person, project, new).await.unwrap();
        let task = TaskAddress { project, task: task.uuid };
        let start = TaskCommand::Start(Start { manual: true, ..Start::default() });
        let worktree = tasks::act(&engine, &Caller::Person, &task, start).await.unwrap().worktree.unwrap();
        Self { engine, task, checkout, worktree, lock, _folder: folder }
    }

    pub async fn restart(&mut self) {
        startup::close(&self.engine).await;
        self.engine = startup::open(&self.lock, String::new()).await.unwrap();
    }

    pub async fn act(&self, command: TaskCommand) -> muster_engine::Result<Task> {
        tasks::act(&self.engine, &Caller::Person, &self.task, command).await
    }

    pub async fn diff_for(&self, caller: &Caller) -> Diff {
        diff::show(&self.engine, caller, &self.task, DiffQuery::default()).await.unwrap()
    }

    /// The diff, without the person being shown it.
    pub async fn observe(&self) -> Diff {
        let connection =
            connections::admit(&self.engine, &Caller::Person, self.task.project, NewMcpToken::default())
                .await;
        self.diff_for(&self.engine.authenticate(&connection.unwrap().token).unwrap()).await
    }
}

/// Its output, if it succeeds.
pub fn git(folder: &Path, args: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    let output = git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").args(args).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}
