//! `muster name`.

use clap::Subcommand;
use muster_api::{Aids, AidsQuery, Diff, DiffQuery, NameQuery, NameUses, Occurrence};
use muster_domain::RevisionNumber;
use muster_domain::aids::NameRole;
use serde::Serialize;
use serde_json::json;

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, bold, dim, plain, waiting};
use crate::scope::TaskId;
use crate::view::aids::{BY_NAME, write_occurrence};
use crate::{Result, view};

#[derive(Subcommand)]
pub enum Command {
    /// List where a name is defined and used in a task's files, unchanged ones included
    Find {
        #[command(flatten)]
        id: TaskId,
        /// One word, such as a function's name
        name: String,
    },
    /// For each function that a task edits or removes, list the calls that it has not touched
    Callers(TaskId),
}

#[derive(Serialize)]
struct Untouched {
    name: String,
    path: String,
    removed: bool,
    callers: Vec<Occurrence>,
    truncated: bool,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        match self {
            Self::Find { id, name } => {
                let routes = id.routes()?;
                let uses: NameUses =
                    routes.query("/names", &NameQuery { revision: newest(&routes)?, name })?;
                output.show_long(&uses, &view::aids::name_uses(&uses))
            }
            Self::Callers(id) => {
                let functions = untouched_callers(&id.routes()?)?;
                output.show_long(&json!({ "functions": functions }), &page(&functions))
            }
        }
    }
}

fn newest(routes: &Client) -> Result<RevisionNumber> {
    routes.query("/diff", &DiffQuery { glance: true, ..DiffQuery::default() }).map(|diff: Diff| diff.revision)
}

fn untouched_callers(routes: &Client) -> Result<Vec<Untouched>> {
    let revision = newest(routes)?;
    let aids: Aids = routes.query("/diff/aids", &AidsQuery { revision, remaining: false })?;
    let mut functions = Vec::new();
    for function in aids.functions {
        let NameUses { name, occurrences: mut callers, truncated } =
            routes.query("/names", &NameQuery { revision, name: function.name })?;
        callers.retain(|it| !it.changed && matches!(it.role, NameRole::Call | NameRole::Use));
        functions.push(Untouched {
            name,
            path: function.path,
            removed: function.removed,
            callers,
            truncated,
        });
    }
    Ok(functions)
}

fn page(functions: &[Untouched]) -> Page {
    let mut page = Page::default();
    for function in functions.iter().filter(|it| !it.callers.is_empty()) {
        let fate = if function.removed { waiting(" is removed from ") } else { plain(" is edited in ") };
        page.line([bold(&function.name), fate, plain(&function.path)]);
        function.callers.iter().for_each(|caller| write_occurrence(&mut page, 2, caller));
        if function.truncated {
            page.line([waiting("  There may be more.")]);
        }
    }
    if page.is_empty() {
        return Page::of([plain(
            "No edited or removed function has a caller that the task has not touched.",
        )]);
    }
    page.line([dim(BY_NAME)]);
    page
}
