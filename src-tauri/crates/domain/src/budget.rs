//! When a budget warns, and when it stops work.

use std::num::NonZeroU32;

use crate::config::{Budget, Dollars};

const WARNING_SHARE: f64 = 0.8;

#[derive(Clone, Copy)]
pub struct Spent {
    pub turns: u32,
    pub dollars: f64,
    /// Some turns have no known price.
    pub is_a_floor: bool,
}

/// How much of one budget is spent.
pub struct Gauge {
    pub scope: Scope,
    pub is_money: bool,
    is_a_floor: bool,
    spent: f64,
    limit: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Run,
    Task,
    Day,
}

impl Gauge {
    pub fn all(budget: &Budget, task: Option<Spent>, day: Spent) -> Vec<Self> {
        let of_task = task
            .into_iter()
            .flat_map(|usage| Self::pair(Scope::Task, usage, budget.task_dollars, budget.task_turns));
        of_task.chain(Self::pair(Scope::Day, day, budget.day_dollars, budget.day_turns)).collect()
    }

    pub fn pair(
        scope: Scope,
        usage: Spent,
        dollars: Option<Dollars>,
        turns: Option<NonZeroU32>,
    ) -> impl Iterator<Item = Self> {
        let gauge =
            |is_money, spent, limit| Self { scope, is_money, is_a_floor: usage.is_a_floor, spent, limit };
        let money = dollars.map(|limit| gauge(true, usage.dollars, limit.0));
        money.into_iter().chain(turns.map(|limit| gauge(false, usage.turns.into(), limit.get().into())))
    }

    pub fn is_spent(&self) -> bool {
        self.has_reached(1.0)
    }

    pub fn is_nearly_spent(&self) -> bool {
        self.has_reached(WARNING_SHARE)
    }

    fn has_reached(&self, share: f64) -> bool {
        // Sums of cents are not exact.
        self.spent + 1e-9 >= self.limit * share
    }

    pub fn reading(&self) -> String {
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
