//! `muster project check`.

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;
use muster_api::{JobState, NewTargetCheck, Problem, Push, Settings, TargetCheck};
use serde::Deserialize;
use serde_json::json;

use crate::client::Client;
use crate::commands::config;
use crate::output::Output;
use crate::page::{Page, dim, good, plain, waiting};
use crate::progress::Reader;
use crate::pushes::Pushes;
use crate::{Result, scope, view};

#[derive(Args)]
pub struct Check {
    /// Try the commands that `muster config suggest` shows, in place of muster.toml's
    #[arg(long)]
    suggested: bool,
    /// Then write those that passed to muster.toml, and trust them
    #[arg(long, requires = "suggested")]
    save: bool,
    /// Run nothing, and show the newest run with its output
    #[arg(long, conflicts_with_all = ["suggested", "stop"])]
    last: bool,
    /// Stop the run that is under way
    #[arg(long, conflicts_with = "suggested")]
    stop: bool,
}

#[derive(Deserialize)]
struct Newest {
    check: Option<TargetCheck>,
}

impl Check {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        if self.stop {
            let check = existing(project.post("/check/stop", &json!({}))?)?;
            return output.show(&check, &summary(&check));
        }
        let pushes = project.pushes()?;
        let check = if self.last { existing(project.get("/check")?)? } else { self.start(&project)? };
        let (check, printed) = follow(&project, check, pushes, output)?;
        output.progress(&summary(&check))?;

        if check.suggested && has_something_to_save(&check) {
            output.progress(&if self.save { save(&project, &check)? } else { how_to_save() })?;
        }
        if check.state != JobState::Passed && !self.last {
            let stopped = || Problem::new("job_stopped", "the checks did not finish", "Run them again.");
            return Err(check.problem.unwrap_or_else(stopped));
        }
        let mut result = json!(check);
        result["output"] = json!(printed);
        output.show(&result, &Page::default())
    }

    fn start(&self, project: &Client) -> Result<TargetCheck> {
        let mut new = NewTargetCheck::default();
        if self.suggested {
            let (settings, config) = config::read(project)?;
            let hint =
                "`muster project check` runs the commands of muster.toml, and `muster config set` adds some.";
            let nothing =
                || Problem::new("no_suggestion", config::why_no_suggestion(&settings, &config), hint);
            new.suggestion = Some(settings.suggestion.clone().ok_or_else(nothing)?);
        }
        existing(project.post("/check", &new)?)
    }
}

/// The finished check of the currently suggested commands, if there is one.
pub fn finished_trial(project: &Client) -> Result<Option<TargetCheck>> {
    let Newest { check } = project.get("/check")?;
    Ok(check.filter(|check| check.suggested && has_result(check)))
}

fn has_result(check: &TargetCheck) -> bool {
    !check.stale && matches!(check.state, JobState::Passed | JobState::Failed)
}

fn has_something_to_save(check: &TargetCheck) -> bool {
    let has_a_pass = check.jobs.iter().any(|job| job.state == JobState::Passed);
    has_result(check) && (has_a_pass || check.state == JobState::Passed)
}

fn existing(Newest { check }: Newest) -> Result<TargetCheck> {
    check.ok_or_else(|| {
        Problem::new("unknown_job", "the target has never been checked", "Run `muster project check`.")
    })
}

/// Prints the check's jobs until it ends. Returns the finished check, and each job's output by job id.
fn follow(
    project: &Client,
    mut check: TargetCheck,
    mut pushes: Pushes,
    output: Output,
) -> Result<(TargetCheck, BTreeMap<u32, String>)> {
    let routes = project.within("check");
    let mut readers = BTreeMap::<u32, Reader>::new();
    let mut finished = BTreeSet::new();
    if check.state == JobState::Queued {
        output.progress(&Page::of([dim(format!("Preparing a worktree of {}…", check.target))]))?;
    }
    loop {
        for job in &check.jobs {
            if !finished.contains(&job.id) {
                output.progress(&readers.entry(job.id).or_default().read(&routes, job)?)?;
            }
            if !job.state.is_active() {
                finished.insert(job.id);
            }
        }
        if !check.state.is_active() {
            return Ok((check, readers.into_iter().map(|(id, reader)| (id, reader.text)).collect()));
        }
        pushes.wait_for(|push| matches!(push, Push::TargetCheck { .. }))?;
        let newest = existing(project.get("/check")?)?;
        if newest.id != check.id {
            let hint = "`muster project check --last` follows that one.";
            return Err(Problem::new("job_stopped", "this run has ended, and another has begun", hint));
        }
        check = newest;
    }
}

fn summary(check: &TargetCheck) -> Page {
    let commit = &check.commit.as_str()[..7];
    let mut page =
        Page::of([plain(format!("On {} at {commit}: ", check.target)), view::job::state(check.state)]);
    for job in &check.jobs {
        page.line([plain("  ")].into_iter().chain(view::job::ending(job)));
    }
    if check.stale {
        page.line([waiting("The commands have changed since.")]);
    }
    if !check.unignored.is_empty() {
        page.line([waiting(format!(
            "The setup wrote what git doesn't ignore: {}",
            check.unignored.join(", ")
        ))]);
        page.line([dim("It would be in every task's diff. Add it to .gitignore, or change the setup.")]);
    }
    page
}

fn save(project: &Client, check: &TargetCheck) -> Result<Page> {
    // Once some are saved, nothing is suggested any more.
    let suggested = config::read(project)?.0.suggested.unwrap_or_default();
    let settings: Settings = project.post("/check/save", &json!({}))?;
    let mut page = Page::of([good(format!("Saved in {}:", settings.path.display()))]);
    view::settings::commands(&mut page, &settings.config.unwrap_or_default());
    page.append(view::settings::left_out(check, &suggested));
    Ok(page)
}

fn how_to_save() -> Page {
    Page::of([dim("Next: muster config suggest --write, which saves those that passed")])
}
