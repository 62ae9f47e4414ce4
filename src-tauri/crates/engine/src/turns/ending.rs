//! Handling the end of a turn, for every kind of agent.

use std::time::Duration;

use muster_agent::TurnEnd;
use muster_api::{LogEntry, Problem, Timestamp, TurnState};
use muster_domain::task::TurnStatus;
use muster_store::Tx;

use super::turn::Turn;
use crate::{Engine, Error, Result};

/// When a provider doesn't say how long to wait, the pause doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(30 * 60);
/// Enough pauses to outlast a five-hour rate limit.
const MOST_PAUSES: u32 = 16;
/// The pause doubles after each try, so a runner has about a quarter of an hour to come back.
const FIRST_RUNNER_PAUSE: Duration = Duration::from_secs(2);
const MOST_RUNNER_PAUSES: u32 = 9;
/// How much of an agent's last words fits on a card.
const QUOTED_CHARS: usize = 400;
/// Long waits are split up, since a timer stands still while the computer is suspended.
pub(crate) const LONGEST_SLEEP: Duration = Duration::from_secs(5 * 60);

pub(crate) fn log_end(turn: &Turn, outcome: &Result<TurnEnd>) {
    let stopped = matches!(outcome, Ok(TurnEnd::Cancelled));
    let problem = outcome.as_ref().err().map(Problem::of);
    turn.log.append(LogEntry::End { stopped, problem });
}

/// Whether the agent may never have read its prompt.
pub(super) fn was_lost(turn: &Turn, outcome: &Result<TurnEnd>) -> bool {
    outcome.is_err() || !turn.heard.anything
}

/// A turn that was lost before the agent used any tool is not counted against a budget.
pub(crate) async fn settle_account(turn: &Turn, tx: &mut Tx<'_>, outcome: &Result<TurnEnd>) -> Result<()> {
    if was_lost(turn, outcome) && !turn.heard.tools {
        tx.forget_spending(turn.spending).await?;
    }
    Ok(())
}

pub(crate) fn last_words(turn: &Turn) -> String {
    turn.heard.last_words.trim().chars().take(QUOTED_CHARS).collect()
}

/// The status of a reviewer or a desk after a turn that followed `pauses` rate limits in a row. A turn that the
/// engine's shutdown interrupted is queued again.
pub(crate) fn status_after(engine: &Engine, outcome: &Result<TurnEnd>, pauses: u32) -> TurnStatus {
    match outcome {
        Ok(TurnEnd::Finished) => TurnState::Idle.into(),
        Ok(TurnEnd::Cancelled) if engine.stopping.is_cancelled() => TurnState::Queued.into(),
        Ok(TurnEnd::Cancelled) => TurnState::Stopped.into(),
        Err(error) => {
            let resume_at = resume_time(error, pauses);
            let state = if resume_at.is_some() { TurnState::Queued } else { TurnState::Failed };
            TurnStatus { state, problem: Some(Problem::of(error)), resume_at, pauses: pauses + 1 }
        }
    }
}

/// When to try again, if `error` is a rate limit or a lost runner, and `pauses` have not been too many.
pub(crate) fn resume_time(error: &Error, pauses: u32) -> Option<Timestamp> {
    let pause = match error {
        Error::Agent(muster_agent::Error::RateLimited { wait, .. }) if pauses < MOST_PAUSES => {
            wait.unwrap_or((FIRST_PAUSE * (1 << pauses)).min(LONGEST_PAUSE))
        }
        _ if error.is_runner_lost() && pauses < MOST_RUNNER_PAUSES => FIRST_RUNNER_PAUSE * (1 << pauses),
        _ => return None,
    };
    Some(muster_store::now().saturating_add(pause.as_millis().try_into().ok()?))
}
