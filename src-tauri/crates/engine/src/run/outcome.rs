//! What the end of a turn comes to, in any seat.

use std::time::Duration;

use muster_agent::TurnEnd;
use muster_api::{LogEntry, Problem, RunState, Timestamp};
use muster_store::{Standing, Tx};

use super::turn::Turn;
use crate::{Engine, Error, Result};

/// When a provider doesn't say how long to wait, the pause doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(30 * 60);
/// Together they outlast a five-hour limit.
const MOST_PAUSES: u32 = 16;
/// How much of an agent's last words fits on a card.
const QUOTED_CHARS: usize = 400;

impl Turn {
    pub fn log_end(&self, engine: &Engine, outcome: &Result<TurnEnd>) {
        let (stopped, problem) =
            (matches!(outcome, Ok(TurnEnd::Cancelled)), outcome.as_ref().err().map(Problem::of));
        self.log.append(engine, LogEntry::End { stopped, problem });
    }

    /// Whether the agent may never have read its prompt.
    pub fn was_lost(&self, outcome: &Result<TurnEnd>) -> bool {
        outcome.is_err() || !self.heard.anything
    }

    /// A turn that got nowhere is not counted against a budget.
    pub async fn settle_account(&self, tx: &mut Tx<'_>, outcome: &Result<TurnEnd>) -> Result<()> {
        if self.was_lost(outcome) && !self.heard.tools {
            tx.forget_spending(self.spending).await?;
        }
        Ok(())
    }

    pub fn last_words(&self) -> String {
        self.heard.last_words.trim().chars().take(QUOTED_CHARS).collect()
    }
}

/// For a reviewer or a desk, after `pauses` rate limits in a row. One that the engine's end cut short is queued again.
pub(super) fn standing_after(engine: &Engine, outcome: &Result<TurnEnd>, pauses: u32) -> Standing {
    match outcome {
        Ok(TurnEnd::Finished) => RunState::Idle.into(),
        Ok(TurnEnd::Cancelled) if engine.stopping.is_cancelled() => RunState::Queued.into(),
        Ok(TurnEnd::Cancelled) => RunState::Stopped.into(),
        Err(error) => {
            let resume_at = resume_time(error, pauses);
            let state = if resume_at.is_some() { RunState::Queued } else { RunState::Failed };
            Standing { state, problem: Some(Problem::of(error)), resume_at, pauses: pauses + 1 }
        }
    }
}

/// When to try again, if `error` is a rate limit and `pauses` have not been too many.
pub(super) fn resume_time(error: &Error, pauses: u32) -> Option<Timestamp> {
    let Error::Agent(muster_agent::Error::RateLimited { wait, .. }) = error else { return None };
    let pause =
        (pauses < MOST_PAUSES).then(|| wait.unwrap_or((FIRST_PAUSE * (1 << pauses)).min(LONGEST_PAUSE)))?;
    Some(muster_store::now().saturating_add(pause.as_millis().try_into().ok()?))
}
