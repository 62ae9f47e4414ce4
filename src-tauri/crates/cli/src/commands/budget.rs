//! `muster budget`.

use std::num::NonZeroU32;

use clap::Subcommand;
use muster_api::{BudgetQuery, BudgetView, RaiseBudget};
use muster_domain::TaskNumber;
use muster_domain::config::Dollars;
use serde::{Deserialize, Serialize};

use crate::output::Output;
use crate::page::{Page, plain};
use crate::{Result, scope};

#[derive(Subcommand)]
pub enum Command {
    /// List the budgets that are spent
    Show {
        /// This task's and its run's too, and not only today's
        id: Option<TaskNumber>,
    },
    /// Raise each spent budget for that one task, run or day, and have the work that it stopped go on
    Raise {
        /// This task's and its run's too, and not only today's
        id: Option<TaskNumber>,
        /// How many more dollars to allow; by default half of the limit in muster.toml
        #[arg(long, value_name = "N", value_parser = dollars)]
        dollars: Option<Dollars>,
        /// How many more turns to allow; by default half of the limit in muster.toml
        #[arg(long, value_name = "N")]
        turns: Option<NonZeroU32>,
    },
}

#[derive(Deserialize, Serialize)]
struct Listed {
    budgets: Vec<BudgetView>,
}

impl Command {
    pub fn run(self, output: Output) -> Result {
        let project = scope::project()?;
        let (listed, opening, if_none): (Listed, _, _) = match self {
            Self::Show { id } => {
                (project.query("/budgets", &BudgetQuery { task: id })?, "Spent", "No budget is spent.")
            }
            Self::Raise { id, dollars, turns } => (
                project.post("/budgets", &RaiseBudget { task: id, dollars, turns })?,
                "Raised",
                "No budget is spent, so none was raised. Work that one had stopped goes on.",
            ),
        };
        let mut page = Page::default();
        for budget in &listed.budgets {
            page.line([plain(format!("{opening}: {}.", budget.reading))]);
        }
        if page.is_empty() {
            page.line([plain(if_none)]);
        }
        output.show(&listed, &page)
    }
}

fn dollars(typed: &str) -> std::result::Result<Dollars, String> {
    let amount: f64 = typed.trim_start_matches('$').parse().map_err(|_| "give an amount, such as 2.50")?;
    amount.try_into()
}
