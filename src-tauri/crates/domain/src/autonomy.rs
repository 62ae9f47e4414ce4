//! What agents may decide alone, and what waits for the person.
//!
//! Agents may approve work that has no outstanding feedback from the person and that ends in an ordinary merge. The
//! merge is queued only after the person's approval, or with a trusted `auto_merge`.

use crate::actor::PERSON;
use crate::lifecycle::{ReviewState, State};
use crate::protection::Protection;
use crate::review::Review;
use crate::{CommentId, Refusal, RepoPath};

/// The work that an agent is approving.
pub struct Approval<'a> {
    pub state: &'a State,
    pub review: &'a Review,
    pub protection: &'a Protection,
    /// The unresolved threads that the person began.
    pub open_threads: &'a [CommentId],
    /// With the rejected hunks taken out, the diff is empty.
    pub leaves_nothing: bool,
    /// A file by which the task changes what a check or the setup runs.
    pub changed_check_input: Option<&'a RepoPath>,
    /// The serious findings that its workflows have left neither fixed nor dismissed.
    pub unfixed_findings: u32,
}

impl Approval<'_> {
    /// Why this approval can't be the final one, if it can't. The person reads this on the card.
    pub fn reason_to_wait(&self) -> Option<String> {
        if let Some(reason) = self.protection.guard(self.review) {
            Some(reason)
        } else if self.state.returns_to_person {
            Some("you sent it back, so the last approval is yours".to_owned())
        } else if !self.open_threads.is_empty() {
            Some("a thread of yours was open when the reviewers approved".to_owned())
        } else if self.leaves_nothing {
            Some("the reviewers left nothing to merge, and only you can close a task".to_owned())
        } else if let Some(path) = self.changed_check_input {
            Some(format!("{path} changes what a check runs"))
        } else if self.unfixed_findings > 0 {
            Some("a workflow left a serious finding unfixed".to_owned())
        } else {
            None
        }
    }
}

/// Whether an approved task joins the merge queue automatically. If it has a pull request, that means a push.
pub fn queues_merge(state: &State, auto_merge: bool, has_pull_request: bool) -> bool {
    let is_approved = state.is_open() && state.review == ReviewState::Approved;
    let is_by_person = state.approvals.iter().any(|name| name == PERSON);
    is_approved && (auto_merge || (has_pull_request && is_by_person))
}

/// Refuses a merge or a push while a thread that the person began is open, whoever approved the task.
pub fn require_threads_resolved(open_threads: Vec<CommentId>) -> Result<(), Refusal> {
    if open_threads.is_empty() { Ok(()) } else { Err(Refusal::OpenThreads(open_threads)) }
}
