//! Counts turns and their cost, and holds them to the project's budget.

use jiff::{ToSpan, Zoned};
use muster_api::{Project, Usage, UsageReport};
use muster_domain::actor::SYSTEM;
use muster_domain::budget::{Gauge, Scope, Spent};
use muster_domain::config::Budget;
use muster_domain::history::Happening;
use muster_domain::workflow::WorkflowConfig;
use muster_domain::{ProjectId, RunId, TaskNumber};
use muster_store::{Report, SpendId, TaskKey, Tx};

use super::turn::Turn;
use crate::{Caller, Engine, Error, Result, config};

const REPORTED_DAYS: i32 = 30;

impl Engine {
    pub async fn usage(&self, caller: &Caller, id: ProjectId) -> Result<UsageReport> {
        let project = self.project(caller, id).await?;
        let first_day = Zoned::now().date().saturating_sub((REPORTED_DAYS - 1).days()).to_string();
        let today = self.store.usage_on(id, &today()).await?;
        let gauges = Gauge::all(&config::read(&project.path).unwrap_or_default().budget, None, spent(today));
        Ok(UsageReport {
            today,
            warning: gauges.iter().find(|gauge| gauge.is_nearly_spent()).map(Gauge::reading),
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
        for gauge in after.iter().filter(|gauge| gauge.is_money && gauge.is_spent()) {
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
        if let Some(gauge) = before.iter().find(|gauge| gauge.is_spent()) {
            return Err(Error::BudgetSpent(gauge.reading()));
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
        let mut gauges = Gauge::pair(
            Scope::Run,
            spent(tx.charge_to(run, id).await?),
            limits.run_dollars,
            limits.run_turns,
        );
        gauges.find(Gauge::is_spent).map_or(Ok(id), |gauge| Err(Error::BudgetSpent(gauge.reading())))
    }

    /// Of each budget that has passed the mark since `before`. Returns the gauges as they are now.
    async fn warn(&self, tx: &mut Tx<'_>, before: &[Gauge]) -> Result<Vec<Gauge>> {
        let after = self.gauges(tx).await?;
        for (before, after) in before.iter().zip(&after) {
            if after.is_nearly_spent() && !before.is_nearly_spent() {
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
            Some((key, _)) => Some(spent(tx.usage_of(key).await?)),
            None => None,
        };
        Ok(Gauge::all(self.budget, task, spent(tx.usage_on(self.project.id, &today()).await?)))
    }
}

fn spent(Usage { turns, dollars, unpriced_turns, .. }: Usage) -> Spent {
    Spent { turns, dollars: dollars.unwrap_or_default(), is_a_floor: unpriced_turns > 0 }
}

fn today() -> String {
    Zoned::now().date().to_string()
}
