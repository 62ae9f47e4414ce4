//! What an approval would do, without giving it.

use muster_api::ApprovalQuery;
use muster_domain::approval::{AfterApproval, ApprovalEffect};
use muster_domain::config::MergeMethod;
use muster_domain::mark::Decision;
use muster_domain::review::Review;
use muster_domain::{ObjectId, takeout};

use crate::review::{comments, marks};
use crate::task::TaskHandle;
use crate::{Caller, Engine, Result, TaskAddress, task};

#[tracing::instrument(skip_all, fields(task = %address.task))]
pub async fn of_approval(
    engine: &Engine,
    caller: &Caller,
    address: &TaskAddress,
    query: ApprovalQuery,
) -> Result<ApprovalEffect> {
    caller.require_person("preview an approval")?;
    let task = task::load(engine, caller, address).await?;
    let content = match query.revision {
        Some(number) => task.stored_revision(number).await?.content,
        None => task.newest_revision().await?.content,
    };
    let review = marks::review_of(&task, &content).await?;
    let policy = task.policy();
    let then = if leaves_nothing(&task, &review, &content.base, &content.tree)? {
        AfterApproval::Closes
    } else if !(query.merge || policy.auto_merge || task.merge.open_pull_request().is_some()) {
        AfterApproval::Waits
    } else if task.merge.usual_method(&policy) == MergeMethod::PullRequest {
        AfterApproval::Pushes
    } else {
        AfterApproval::Merges
    };
    let open_threads = comments::persons_open_threads(&task).await?.len() as u32;
    Ok(ApprovalEffect::of(&review, open_threads, then, &task.target))
}

/// Whether reverting what is rejected in `tree` leads back to `base`.
pub(super) fn leaves_nothing(
    task: &TaskHandle<'_>,
    review: &Review,
    base: &ObjectId,
    tree: &ObjectId,
) -> Result<bool> {
    if review.hunks().any(|reviewed| reviewed.decision() != Decision::Rejected) {
        return Ok(false);
    }
    let left = task.git(|git| git.edit_known_paths(tree, takeout::tree_edits(review)))?;
    Ok(task.repo()?.diff(base, &left)?.is_empty())
}
