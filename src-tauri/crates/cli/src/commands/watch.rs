//! `muster watch`.

use std::collections::HashMap;

use clap::Args;
use muster_api::{Event, Project, Push};
use muster_domain::ProjectId;

use crate::client::{Client, connection_lost};
use crate::output::Output;
use crate::pushes::Pushes;
use crate::{Result, scope, view};

#[derive(Args)]
pub struct Watch {
    /// Follow every project, and not only this one
    #[arg(long)]
    all: bool,
    /// Begin after the event with this `seq`, and not from now; 0 gives the whole history
    #[arg(long, value_name = "SEQ", value_parser = clap::value_parser!(i64).range(0..))]
    after: Option<i64>,
}

impl Watch {
    pub fn run(self, output: Output) -> Result {
        let engine = scope::engine()?;
        let only = if self.all { None } else { Some(scope::locate(&engine)?.id) };
        let mut names = ProjectNames::default();
        for push in Pushes::after(&engine, self.after)? {
            let Push::Event { event } = push else { continue };
            if only.is_none() || event.project == only {
                let project = if self.all { names.of(&engine, &event)? } else { None };
                output.show(&event, &view::timeline::as_it_happens(&event, project))?;
            }
        }
        Err(connection_lost("it has stopped"))
    }
}

#[derive(Default)]
struct ProjectNames(HashMap<ProjectId, String>);

impl ProjectNames {
    fn of(&mut self, engine: &Client, event: &Event) -> Result<Option<&str>> {
        let Some(id) = event.project else { return Ok(None) };
        if !self.0.contains_key(&id) {
            let projects: Vec<Project> = engine.list("/projects", "projects")?;
            self.0.extend(projects.into_iter().map(|project| (project.id, project.name)));
        }
        Ok(self.0.get(&id).map(String::as_str))
    }
}
