//! Counts turns and their cost, and holds them to the project's budget.

use std::num::NonZeroU32;

use jiff::{ToSpan, Zoned};
use muster_api::{Project, Usage, UsageReport};
use muster_domain::actor::SYSTEM;
use muster_domain::config::{Budget, Dollars};
use muster_domain::history::Happening;
use muster_domain::workflow::WorkflowConfig;
use muster_domain::{ProjectId, RunId, TaskNumber};
use muster_store::{Report, SpendId, TaskKey, Tx};

use super::turn::Turn;
use crate::{Caller, Engine, Error, Result, config};

const WARNING_SHARE: f64 = 0.8;
const REPORTED_DAYS: i32 = 30;

/// How much of one budget is spent.
struct Gauge {
    scope: Scope,
    is_money: bool,
    /// Some turns have no known price.
    is_a_floor: bool,
    spent: f64,
    limit: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Run,
    Task,
    Day,
}

impl Gauge {
    fn all(budget: &Budget, task: Option<Usage>, day: Usage) -> Vec<Self> {
        let of_task = task
            .into_iter()
            .flat_map(|usage| Self::pair(Scope::Task, usage, budget.task_dollars, budget.task_turns));
        of_task.chain(Self::pair(Scope::Day, day, budget.day_dollars, budget.day_turns)).collect()
    }

    fn pair(
        scope: Scope,
        usage: Usage,
        dollars: Option<Dollars>,
        turns: Option<NonZeroU32>,
    ) -> impl Iterator<Item = Self> {
        let gauge = |is_money, spent, limit| Self {
            scope,
            is_money,
            is_a_floor: usage.unpriced_turns > 0,
            spent,
            limit,
        };
        let money = dollars.map(|limit| gauge(true, usage.dollars.unwrap_or_default(), limit.0));
        money.into_iter().chain(turns.map(|limit| gauge(false, usage.turns.into(), limit.get().into())))
    }

    fn has_reached(&self, share: f64) -> bool {
        // Sums of cents are not exact.
        self.spent + 1e-9 >= self.limit * share
    }

    fn reading(&self) -> String {
        let Self { spent, limit, .. } = self;
        let amount = if self.is_money {
            format!("{}${spent:.2} of ${limit:.2}", if self.is_a_floor { "at least " } else { "" })
        } else {
            format!("{spent} of {limit} turns")
        };
        match self.scope {
            Scope::Run => format!("the run has used {amount}"),
            Scope::Task => format!("the task has used {amount}"),
            Scope::Day => format!("today the project has used {amount}"),
        }
    }
}

impl Engine {
    pub async fn usage(&self, caller: &Caller, id: ProjectId) -> Result<UsageReport> {
        let project = self.project(caller, id).await?;
        let first_day = Zoned::now().date().saturating_sub((REPORTED_DAYS - 1).days()).to_string();
        let today = self.store.usage_on(id, &today()).await?;
        let gauges = Gauge::all(&config::read(&project.path).unwrap_or_default().budget, None, today);
        Ok(UsageReport {
            today,
            warning: gauges.iter().find(|gauge| gauge.has_reached(WARNING_SHARE)).map(Gauge::reading),
            members: self.store.usage_since(id, &first_day, false).await?,
            days: self.store.usage_since(id, &first_day, true).await?,
        })
    }

    /// Stops the agents that a budget covers, once its money is spent. A last turn may always finish.
    pub(super) async fn report_spending(&self, turn: &Turn, report: Report<'_>) -> Result<()> {
        let account = Account { project: &turn.project, budget: &turn.config.budget, task: turn.task };
        let mut tx = self.store.begin().await?;
        let before = account.gauges(&mut tx).await?;
        tx.report_spending(turn.spending, report).await?;
        let after = account.warn(&mut tx, &before).await?;
        tx.commit().await?;
        for gauge in after.iter().filter(|gauge| gauge.is_money && gauge.has_reached(1.0)) {
            let only = account.task.map(|(key, _)| key).filter(|_| gauge.scope != Scope::Day);
            self.runs.halt(turn.project.id, only, &Error::BudgetSpent(gauge.reading()).into());
        }
        Ok(())
    }
}

/// What a turn is charged to.
pub(super) struct Account<'a> {
    pub project: &'a Project,
    pub budget: &'a Budget,
    pub task: Option<(TaskKey, TaskNumber)>,
}

impl Account<'_> {
    /// Within the transaction that begins the turn, so that turns which begin at once can't all take the last.
    pub async fn open(&self, tx: &mut Tx<'_>, member: &str) -> Result<SpendId> {
        let before = self.gauges(tx).await?;
        if let Some(spent) = before.iter().find(|gauge| gauge.has_reached(1.0)) {
            return Err(Error::BudgetSpent(spent.reading()));
        }
        let id = tx.begin_spending(self.project.id, self.task.map(|(key, _)| key), member, &today()).await?;
        self.warn(tx, &before).await.map(|_| id)
    }

    /// The same, for a step. A run's own budget stops no step that has begun.
    pub async fn open_for_run(
        &self,
        tx: &mut Tx<'_>,
        member: &str,
        (run, limits): (RunId, &WorkflowConfig),
    ) -> Result<SpendId> {
        let id = self.open(tx, member).await?;
        let mut gauges =
            Gauge::pair(Scope::Run, tx.charge_to(run, id).await?, limits.run_dollars, limits.run_turns);
        gauges
            .find(|gauge| gauge.has_reached(1.0))
            .map_or(Ok(id), |spent| Err(Error::BudgetSpent(spent.reading())))
    }

    /// Of each budget that has passed the mark since `before`. Returns the gauges as they are now.
    async fn warn(&self, tx: &mut Tx<'_>, before: &[Gauge]) -> Result<Vec<Gauge>> {
        let after = self.gauges(tx).await?;
        for (before, after) in before.iter().zip(&after) {
            if after.has_reached(WARNING_SHARE) && !before.has_reached(WARNING_SHARE) {
                let warning = Happening::BudgetWarning { message: after.reading() };
                tx.record(Some(self.project.id), self.task.map(|(_, number)| number), SYSTEM, &warning)
                    .await?;
            }
        }
        Ok(after)
    }

    async fn gauges(&self, tx: &mut Tx<'_>) -> Result<Vec<Gauge>> {
        if *self.budget == Budget::default() {
            return Ok(Vec::new());
        }
        let task = match self.task {
            Some((key, _)) => Some(tx.usage_of(key).await?),
            None => None,
        };
        Ok(Gauge::all(self.budget, task, tx.usage_on(self.project.id, &today()).await?))
    }
}

fn today() -> String {
    Zoned::now().date().to_string()
}
