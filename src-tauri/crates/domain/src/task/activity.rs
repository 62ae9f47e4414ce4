//! What a task is doing, and whether it needs the person. Every client shows what is worked out here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobState, PlanState, Remedy, TaskRecord, TurnState};
use crate::lifecycle::{Column, Status};

/// What a task is doing, or whom it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    Merged,
    AsksPermission,
    AgentSilent,
    SettingUp,
    WorkflowNeedsYou,
    InWorkflow,
    PlanWaits,
    RateLimited,
    /// Its runner could not be reached, and is tried again by itself.
    RunnerLost,
    AgentQueued,
    AgentWorking,
    Merging,
    QueuedToMerge,
    Checking,
    AgentReviewing,
    HasQuestion,
    ForgeFailed,
    PullRequestOpen,
    ChecksFailed,
    Conflicts,
    NeedsWorkflow,
    YourTurn,
    MergeRefused,
    ReadyToMerge,
    AgentFailed,
    AgentInterrupted,
    AgentUnfinished,
    AgentStopped,
    /// It is in progress, and its agent has been given nothing to do.
    AgentIdle,
    /// A goal or another task waits for it, and nobody has started it.
    NotStarted,
    Blocked,
    WaitsForOwner,
    /// It is being moved, because a task under it has changed.
    Following,
    /// It is approved, and a task under it has not merged.
    WaitsForStack,
    /// Some of its attempts are under way.
    Attempting,
    /// Its attempts have ended, and none is picked.
    AttemptsReady,
    /// A check of its pull request has failed on the forge.
    ForgeChecksFailed,
    /// Its pull request has threads that you have done nothing about.
    ForgeComments,
    /// You have given a verdict on someone else's request, and have not published it.
    ReviewUnpublished,
    /// Someone else's request was closed, or was merged without your approval of that commit.
    RequestEnded,
}

/// Why a task needs the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Attention {
    Permission,
    /// No agent is moving it on: its agent has failed, has gone silent or has stopped short, or it has none.
    Agent,
    Plan,
    /// A run asks something, or has fallen short on a task that is not completed.
    Workflow,
    Review,
    Merge,
}

/// What bears on a task's activity, and is not in its record.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    /// Its owner, a reviewer or a workflow's step waits for permission.
    pub asks_permission: bool,
    /// One of those has sent nothing for a long time.
    pub is_silent: bool,
    /// The lead is reading of the task, or is about to.
    pub is_before_the_lead: bool,
    /// Someone has an open question about it.
    pub has_question: bool,
    /// Its own agent has an open question for the person.
    pub asks_the_person: bool,
    /// A goal under way, or a task that is meant to go on, waits for it.
    pub is_awaited: bool,
    pub has_open_blockers: bool,
    /// With the target or with another task.
    pub has_conflicts: bool,
    pub lacks_required_workflow: bool,
    /// One of its checks fails on the target's tip too, and no task is there to fix that.
    pub target_needs_a_fix: bool,
    /// It is about to follow a change of a task under it.
    pub is_following: bool,
    /// A task under it has to be merged, or to have its pull request opened, and nothing else is in the way.
    pub waits_for_its_stack: bool,
    /// One of the attempts at it is at work, or is being checked.
    pub has_attempts_under_way: bool,
}

impl TaskRecord {
    /// Why the task needs the person, if it does.
    pub fn attention(&self, around: &Situation) -> Option<Attention> {
        let column = self.state.column();
        if !self.state.is_open() {
            None
        } else if around.asks_permission {
            Some(Attention::Permission)
        } else if around.is_silent {
            Some(Attention::Agent)
        } else if !self.is_busy() && !around.is_following && self.call_from_the_forge().is_some() {
            Some(Attention::Review)
        } else if self.is_in_other_hands() || around.is_following {
            None
        } else if self.workflows.latest.as_ref().is_some_and(|run| run.needs_the_person(column))
            && !self.waits_for_blockers(around)
        {
            Some(Attention::Workflow)
        } else if around.is_before_the_lead {
            None
        } else if self.assignment.is_planning() && self.assignment.plan == Some(PlanState::Proposed) {
            Some(Attention::Plan)
        } else if self.is_contending() {
            // The card speaks for all of its attempts, once there is something to compare.
            (self.is_card() && !around.has_attempts_under_way).then_some(Attention::Review)
        } else {
            match (column, self.turn.state) {
                (Column::NeedsFix, TurnState::Idle) if self.merge.problem.is_some() => Some(Attention::Merge),
                (Column::Completed | Column::Review, _) => Some(Attention::Review),
                // Muster has left these as it followed the stack, and no agent will resolve them.
                _ if self.stack.is_used() && self.is_done_by_hand() && self.has_open_conflicts() => {
                    Some(Attention::Review)
                }
                (Column::Approved, _)
                    if around.waits_for_its_stack && self.current_checks() != Some(JobState::Failed) =>
                {
                    None
                }
                (Column::Approved, _) => Some(Attention::Merge),
                _ => self.stands_still(around).then_some(Attention::Agent),
            }
        }
    }

    /// `None` if there is nothing to say, as for a task that nobody has started or that is done by hand.
    pub fn activity(&self, around: &Situation) -> Option<Activity> {
        if self.state.merged_commit().is_some() {
            return Some(Activity::Merged);
        }
        if !self.state.is_open() {
            return None;
        }
        let attention = self.attention(around);
        self.current_work(around, attention).or_else(|| match attention {
            Some(attention) => self.call_from_the_forge().or(Some(self.request_to_person(around, attention))),
            None => self.quiet_wait(around),
        })
    }

    /// What is under way for this one attempt, or holds it up. Its card's activity speaks for them all.
    pub fn own_activity(&self, asks_permission: bool, is_silent: bool) -> Option<Activity> {
        let around = Situation { asks_permission, is_silent, ..Situation::default() };
        self.current_work(&around, self.attention(&around)).filter(|_| self.state.is_open())
    }

    /// For a task that is not completed, and that nothing is under way for. It needs the person unless there is a reason
    /// why not, so that no state can be forgotten.
    fn stands_still(&self, around: &Situation) -> bool {
        let has_trouble =
            matches!(self.turn.state, TurnState::Failed | TurnState::Interrupted | TurnState::Unfinished);
        if self.waits_for_blockers(around) {
            false
        } else if has_trouble {
            true
        } else if self.state.status() == Status::Pending {
            around.is_awaited && !around.has_open_blockers && !self.waits_to_start()
        } else if around.asks_the_person || self.is_done_by_hand() {
            false
        } else {
            around.is_awaited || !self.is_stopped()
        }
    }

    /// Whether it could only be started, and its blockers forbid that. They are then awaited, so one of them is moving or
    /// in "Needs you".
    fn waits_for_blockers(&self, around: &Situation) -> bool {
        let asks = self.workflows.latest.as_ref().is_some_and(|run| run.asks);
        around.has_open_blockers && !asks && self.remedy_for_agent() == Remedy::Start
    }

    /// Whether an agent, a check, the queue or the forge has the next move.
    fn is_in_other_hands(&self) -> bool {
        let is_proposed = self.current_proposal().is_some() && self.merge.problem.is_none();
        // If the checks fail, the agent hears of it before the person has to.
        let agent_awaits_checks =
            self.checks.is_running() && self.is_delegated() && self.state.column() != Column::Approved;
        self.turn.state.is_busy()
            || self.workflows.is_running()
            || self.teamwork.is_busy()
            || self.merge.request.is_some()
            || agent_awaits_checks
            || is_proposed
            || self.waits_for_its_author()
    }

    /// What is under way, or holds up what is. The first that applies is the one to show.
    fn current_work(&self, around: &Situation, attention: Option<Attention>) -> Option<Activity> {
        let merge = self.merge.request.as_ref();
        let candidates = [
            (around.asks_permission, Activity::AsksPermission),
            (around.is_silent, Activity::AgentSilent),
            (around.has_attempts_under_way && attention.is_none(), Activity::Attempting),
            (around.is_following, Activity::Following),
            (self.checks.is_setting_up(), Activity::SettingUp),
            (attention == Some(Attention::Workflow), Activity::WorkflowNeedsYou),
            (self.workflows.is_running(), Activity::InWorkflow),
            (attention == Some(Attention::Plan), Activity::PlanWaits),
            (self.turn.waits_for_its_runner(), Activity::RunnerLost),
            (self.turn.resume_at.is_some(), Activity::RateLimited),
            (self.turn.state == TurnState::Queued, Activity::AgentQueued),
            (self.turn.state == TurnState::Running, Activity::AgentWorking),
            (merge.is_some_and(|request| request.status.running), Activity::Merging),
            (merge.is_some(), Activity::QueuedToMerge),
            (self.current_checks().is_some_and(JobState::is_active), Activity::Checking),
            (self.teamwork.is_under_review(), Activity::AgentReviewing),
            (
                around.has_question && matches!(attention, None | Some(Attention::Agent)),
                Activity::HasQuestion,
            ),
        ];
        candidates.into_iter().find(|(applies, _)| *applies).map(|(_, activity)| activity)
    }

    fn request_to_person(&self, around: &Situation, attention: Attention) -> Activity {
        match attention {
            Attention::Permission => Activity::AsksPermission,
            Attention::Plan => Activity::PlanWaits,
            Attention::Workflow => Activity::WorkflowNeedsYou,
            Attention::Review if self.is_contending() => Activity::AttemptsReady,
            Attention::Review | Attention::Merge if self.current_checks() == Some(JobState::Failed) => {
                Activity::ChecksFailed
            }
            Attention::Review | Attention::Merge if around.has_conflicts => Activity::Conflicts,
            Attention::Review if around.lacks_required_workflow => Activity::NeedsWorkflow,
            Attention::Review => Activity::YourTurn,
            Attention::Merge if self.merge.problem.is_some() => Activity::MergeRefused,
            Attention::Merge => Activity::ReadyToMerge,
            Attention::Agent => match self.turn.state {
                TurnState::Failed => Activity::AgentFailed,
                TurnState::Interrupted => Activity::AgentInterrupted,
                TurnState::Unfinished => Activity::AgentUnfinished,
                _ if self.state.status() == Status::Pending => Activity::NotStarted,
                _ if self.is_stopped() => Activity::AgentStopped,
                _ => Activity::AgentIdle,
            },
        }
    }

    /// What the task waits for while nothing is under way and the person isn't needed.
    fn quiet_wait(&self, around: &Situation) -> Option<Activity> {
        let pull_request = self.merge.open_pull_request();
        let imported = self.forge.imported.as_ref();
        if pull_request.is_some_and(|it| it.problem.is_some())
            || imported.is_some_and(|it| it.problem.is_some())
        {
            Some(Activity::ForgeFailed)
        } else if (pull_request.is_some() && self.state.column() == Column::Approved)
            || self.waits_for_its_author()
        {
            Some(Activity::PullRequestOpen)
        } else if around.waits_for_its_stack && self.state.column() == Column::Approved {
            Some(Activity::WaitsForStack)
        } else if self.turn.state == TurnState::Stopped && self.state.status() == Status::InProgress {
            Some(Activity::AgentStopped)
        } else if around.has_open_blockers {
            Some(Activity::Blocked)
        } else if self.waits_to_start() {
            Some(Activity::WaitsForOwner)
        } else {
            None
        }
    }

    /// The state of the checks, unless they ran on other files.
    fn current_checks(&self) -> Option<JobState> {
        self.checks.run.as_ref().filter(|run| !run.result.stale).map(|run| run.result.state)
    }
}
