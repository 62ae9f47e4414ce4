//! The limits that the person has raised for one run, task or day.

use std::collections::HashMap;

use muster_domain::ProjectId;
use muster_domain::budget::{Gauge, Raised, Scope, Unit};
use sqlx::{query, query_as};

use crate::{Result, Store, Tx};

impl Store {
    /// By subject: a run's id, a task's number or a day.
    pub async fn raised_budgets(&self, project: ProjectId, scope: Scope) -> Result<HashMap<String, Raised>> {
        let rows =
            query_as("SELECT subject, unit, amount FROM raised_budgets WHERE project = ? AND scope = ?");
        let mut all = HashMap::<String, Raised>::new();
        for (subject, unit, amount) in rows.bind(project).bind(scope).fetch_all(&self.readers).await? {
            let raised = all.entry(subject).or_default();
            match unit {
                Unit::Dollars => raised.dollars = Some(amount),
                Unit::Turns => raised.turns = Some(amount),
            }
        }
        Ok(all)
    }
}

impl Tx<'_> {
    pub async fn raise_budget(&mut self, project: ProjectId, subject: &str, raised: &Gauge) -> Result<()> {
        let put = query(
            "REPLACE INTO raised_budgets (project, scope, subject, unit, amount) VALUES (?, ?, ?, ?, ?)",
        );
        let put = put.bind(project).bind(raised.scope).bind(subject).bind(raised.unit).bind(raised.limit);
        put.execute(&mut *self.sql).await?;
        Ok(())
    }
}
