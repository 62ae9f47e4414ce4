//! When a budget warns, when it stops work, and how far it is raised.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Dollars;
use crate::usage::Usage;

/// The code of the problem that a spent budget causes.
pub const SPENT: &str = "budget_spent";
const WARNING_SHARE: f64 = 0.8;

/// What a budget is for: one workflow run, one task, or the whole project for one day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "BudgetScope")]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(rename_all = "camelCase"))]
pub enum Scope {
    Run,
    Task,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "BudgetUnit")]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(rename_all = "camelCase"))]
pub enum Unit {
    Dollars,
    Turns,
}

/// The limits that the person has set for one run, task or day, above those of muster.toml.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RaisedBudget")]
pub struct Raised {
    pub dollars: Option<f64>,
    pub turns: Option<f64>,
}

/// How much of one budget is spent.
#[derive(Clone, Copy, Debug)]
pub struct Gauge {
    pub scope: Scope,
    pub unit: Unit,
    pub limit: f64,
    configured: f64,
    spent: f64,
    /// Some turns have no known price, so more may be spent.
    is_a_floor: bool,
}

impl Gauge {
    /// One gauge for each limit that muster.toml sets for `scope`.
    pub fn pair(
        scope: Scope,
        usage: Usage,
        (dollars, turns): (Option<Dollars>, Option<NonZeroU32>),
        raised: Raised,
    ) -> impl Iterator<Item = Self> {
        let gauge = |unit, spent, configured: f64, raised: Option<f64>| {
            let limit = configured.max(raised.unwrap_or_default());
            Self { scope, unit, limit, configured, spent, is_a_floor: usage.unpriced_turns > 0 }
        };
        let dollars =
            dollars.map(|it| gauge(Unit::Dollars, usage.dollars.unwrap_or_default(), it.0, raised.dollars));
        let turns = turns.map(|it| gauge(Unit::Turns, usage.turns.into(), it.get().into(), raised.turns));
        dollars.into_iter().chain(turns)
    }

    pub fn is_spent(&self) -> bool {
        self.has_reached(1.0)
    }

    pub fn is_nearly_spent(&self) -> bool {
        self.has_reached(WARNING_SHARE)
    }

    /// Half of the limit in muster.toml, rounded up to a cent or a turn.
    pub fn usual_raise(&self) -> f64 {
        match self.unit {
            Unit::Dollars => ((self.configured * 100.0).round() / 2.0).ceil().max(1.0) / 100.0,
            Unit::Turns => (self.configured / 2.0).ceil(),
        }
    }

    /// Leaves room for `more`, however far the last turn went past the limit.
    pub fn raised_by(self, more: f64) -> Self {
        Self { limit: self.limit.max(self.spent) + more, ..self }
    }

    pub fn reading(&self) -> String {
        let Self { spent, limit, .. } = self;
        let amount = match self.unit {
            Unit::Dollars => {
                format!("{}${spent:.2} of ${limit:.2}", if self.is_a_floor { "at least " } else { "" })
            }
            Unit::Turns => format!("{spent} of {limit} turns"),
        };
        match self.scope {
            Scope::Run => format!("the run has used {amount}"),
            Scope::Task => format!("the task has used {amount}"),
            Scope::Day => format!("today the project has used {amount}"),
        }
    }

    fn has_reached(&self, share: f64) -> bool {
        // Allows for floating-point error in sums of cents.
        self.spent + 1e-9 >= self.limit * share
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gauges(dollars: f64, turns: u32, raised: Raised) -> Vec<Gauge> {
        let usage = Usage { turns, dollars: Some(dollars), ..Usage::default() };
        Gauge::pair(Scope::Task, usage, (Some(Dollars(1.1)), NonZeroU32::new(3)), raised).collect()
    }

    #[test]
    fn the_usual_raise_leaves_room_however_far_the_limit_was_passed() {
        let raised = gauges(4.0, 3, Raised::default()).into_iter().map(|it| it.raised_by(it.usual_raise()));
        assert_eq!(
            Vec::from_iter(raised.map(|gauge| (gauge.reading(), gauge.is_spent()))),
            [
                ("the task has used $4.00 of $4.55".to_owned(), false),
                ("the task has used 3 of 5 turns".to_owned(), false)
            ]
        );
    }

    #[test]
    fn an_earlier_raise_never_lowers_what_the_settings_allow() {
        let gauges = gauges(0.0, 0, Raised { dollars: Some(0.5), turns: Some(9.0) });
        assert_eq!([gauges[0].limit, gauges[1].limit], [1.1, 9.0]);
    }
}
