//! Routes of one task's diff and comments.

use aide::axum::routing::{get_with, patch_with, post_with};
use muster_api::{
    Aids, AidsQuery, ApprovalQuery, Comment, Decide, Decided, DiffMatches, DiffPage, DiffPageQuery,
    DiffQuery, DiffScope, DiffSearchQuery, DiffSummary, HunkOrigin, NameQuery, NameUses, NewComment, Resolve,
    SaveDraft, ShownHunks,
};
use muster_domain::approval::ApprovalEffect;
use muster_domain::{CommentId, HunkId, ObjectId, text};
use muster_engine::review::{aids, comments, decisions, diff, names, origin, pages, search, shown};
use muster_engine::verdict::effect;
use muster_engine::workspace::revisions;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, Routes, about};
use crate::extract::{Body, Call, OnTask, Path, Query};
use crate::lists::{DraftList, RevisionList};
use crate::reply::{Done, Download, Refused, Reply, bytes, done, list, one};
use crate::whole_diff::WholeDiff;

pub fn routes() -> Routes {
    Routes::new()
        .api_route("/diff", get_with(diff, about("The diff. Takes a revision if the worktree has changed")))
        .api_route(
            "/diff/summary",
            get_with(
                summary,
                about(
                    "The diff if it is small, or else its files and their counts. Takes a revision likewise",
                ),
            ),
        )
        .api_route("/diff/page", get_with(page, about("Some files of a summary, with their hunks")))
        .api_route("/diff/search", get_with(find, about("The files of a summary that have a text")))
        .api_route(
            "/diff/shown",
            post_with(add_shown, about("Records hunks of a summary or a page as shown")),
        )
        .api_route("/diff/aids", get_with(show_aids, about("A revision's groups, reading order and tour")))
        .api_route("/names", get_with(name_uses, about("Where a revision defines and uses a name")))
        .api_route("/patch", get_with(patch, about("The diff as a patch, which `git apply` takes")))
        .api_route("/approval", get_with(approval, about("What the person's approval would do")))
        .api_route("/revisions", get_with(revisions, about("The revisions, oldest first")))
        .api_route("/blobs/{id}", get_with(blob, about("A blob's bytes")))
        .api_route("/decisions", post_with(decide, about("Accepts, rejects or clears hunks")))
        .api_route("/hunks/{id}/origin", get_with(origin, about("Where a hunk came from")))
        .api_route("/comments", post_with(comment, about("Adds a comment or a reply")))
        .api_route("/comments/{id}", patch_with(resolve, about("Resolves or reopens a thread")))
        .api_route(
            "/drafts",
            get_with(drafts, about("The unsent comments"))
                .put_with(save_draft, about("Saves an unsent comment. Empty text deletes it")),
        )
}

async fn diff(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<DiffQuery>,
) -> Result<WholeDiff, Refused> {
    WholeDiff::open(engine, caller, task, query).await
}

async fn summary(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(scope): Query<DiffScope>,
) -> Reply<DiffSummary> {
    one(pages::summary(&engine, &caller, &task, scope).await)
}

async fn page(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(scope): Query<DiffScope>,
    Query(page): Query<DiffPageQuery>,
) -> Reply<DiffPage> {
    one(pages::page(&engine, &caller, &task, scope, page).await)
}

async fn find(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(scope): Query<DiffScope>,
    Query(query): Query<DiffSearchQuery>,
) -> Reply<DiffMatches> {
    one(search::find(&engine, &caller, &task, scope, query).await)
}

async fn show_aids(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<AidsQuery>,
) -> Reply<Aids> {
    one(aids::show(&engine, &caller, &task, query).await)
}

async fn name_uses(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<NameQuery>,
) -> Reply<NameUses> {
    one(names::find(&engine, &caller, &task, query).await)
}

async fn add_shown(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(hunks): Body<ShownHunks>,
) -> Reply<Done> {
    done(shown::add(&engine, &caller, &task, hunks).await)
}

async fn patch(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<DiffQuery>,
) -> Result<Download, Refused> {
    bytes(diff::patch(&engine, &caller, &task, query).await)
}

async fn approval(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Query(query): Query<ApprovalQuery>,
) -> Reply<ApprovalEffect> {
    one(effect::of_approval(&engine, &caller, &task, query).await)
}

async fn revisions(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<RevisionList> {
    list(revisions::list(&engine, &caller, &task).await)
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct BlobForm {
    /// Give the bytes that are not UTF-8 as escapes, as a diff's texts do.
    #[serde(default)]
    escaped: bool,
}

async fn blob(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(blob): Path<Item<ObjectId>>,
    Query(form): Query<BlobForm>,
) -> Result<Download, Refused> {
    let blob = diff::read_blob(&engine, &caller, &task, &blob.id).await;
    bytes(blob.map(|blob| if form.escaped { text::escaped(&blob).into_bytes() } else { blob }))
}

async fn decide(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(decide): Body<Decide>,
) -> Reply<Decided> {
    one(decisions::decide(&engine, &caller, &task, decide).await)
}

async fn origin(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(hunk): Path<Item<String>>,
) -> Reply<HunkOrigin> {
    one(origin::of_hunk(&engine, &caller, &task, HunkId(hunk.id)).await)
}

async fn comment(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(new): Body<NewComment>,
) -> Reply<Comment> {
    one(comments::add(&engine, &caller, &task, new).await)
}

async fn resolve(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Path(comment): Path<Item<u32>>,
    Body(Resolve { resolved }): Body<Resolve>,
) -> Reply<Comment> {
    one(comments::resolve_thread(&engine, &caller, &task, CommentId(comment.id), resolved).await)
}

async fn drafts(Call(engine, caller): Call, OnTask(task): OnTask) -> Reply<DraftList> {
    list(comments::drafts(&engine, &caller, &task).await)
}

async fn save_draft(
    Call(engine, caller): Call,
    OnTask(task): OnTask,
    Body(draft): Body<SaveDraft>,
) -> Reply<Done> {
    done(comments::save_draft(&engine, &caller, &task, &draft).await)
}
