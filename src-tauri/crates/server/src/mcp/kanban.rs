//! The `kanban_*` tools. A column is derived from its task, so there is never one to repair.

use muster_api::{MemberEdit, Problem};
use muster_domain::lifecycle::{Column, ReviewState};
use muster_engine::team::members;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, json};

use super::tool::{Audience, Board, Entry, Id, Outcome, Tool, brief};

pub fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<Get>(),
        Entry::of::<SetColumn>(),
        Entry::of::<Clear>(),
        Entry::of::<ListReviewers>(),
        Entry::of::<AddReviewer>(),
        Entry::of::<RemoveReviewer>(),
    ]
}

/// The board's reviewers, and the tasks that are in review or approved.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Get {}

impl Tool for Get {
    const NAME: &str = "kanban_get";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        let tasks = board.tasks().await?.into_iter();
        let cards = tasks.filter(|task| matches!(task.column, Column::Review | Column::Approved)).map(|task| {
            (task.id.to_string(), json!({ "column": task.column, "movedAt": task.updated_at, "reviewer": task.reviewers.first() }))
        });
        Ok(json!({ "reviewers": reviewers(board).await?, "tasks": cards.collect::<Map<_, _>>() }))
    }
}

/// Confirm that a task is in a column. It moves nothing: the review tools do.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetColumn {
    task_id: Id,
    /// review or approved
    #[schemars(with = "String")]
    column: Column,
}

impl Tool for SetColumn {
    const NAME: &str = "kanban_set_column";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        let task = board.task(self.task_id).await?;
        if task.column == self.column { Ok(brief(&task)) } else { Err(cant_move()) }
    }
}

/// Confirm that a task is in no review column. It moves nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Clear {
    task_id: Id,
}

impl Tool for Clear {
    const NAME: &str = "kanban_clear";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        let task = board.task(self.task_id).await?;
        if task.review_state == ReviewState::None { Ok(brief(&task)) } else { Err(cant_move()) }
    }
}

/// The members who review a task when none is named.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListReviewers {}

impl Tool for ListReviewers {
    const NAME: &str = "kanban_list_reviewers";
    const READ_ONLY: bool = true;
    const AUDIENCE: Audience = Audience::Workers;

    async fn call(self, board: &Board) -> Outcome {
        reviewers(board).await
    }
}

/// Make a member one of the board's reviewers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddReviewer {
    reviewer: String,
}

impl Tool for AddReviewer {
    const NAME: &str = "kanban_add_reviewer";
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        set_reviewer(board, &self.reviewer, true).await
    }
}

/// Take a member off the board's reviewers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RemoveReviewer {
    reviewer: String,
}

impl Tool for RemoveReviewer {
    const NAME: &str = "kanban_remove_reviewer";
    const AUDIENCE: Audience = Audience::Leads;

    async fn call(self, board: &Board) -> Outcome {
        set_reviewer(board, &self.reviewer, false).await
    }
}

async fn reviewers(board: &Board) -> Outcome {
    Ok(board.members().await?.into_iter().filter(|member| member.reviews).map(|member| member.name).collect())
}

async fn set_reviewer(board: &Board, name: &str, reviews: bool) -> Outcome {
    let edit = MemberEdit { reviews: Some(reviews), ..MemberEdit::default() };
    members::edit(&board.engine, &board.caller, board.project, name, edit).await?;
    reviewers(board).await
}

fn cant_move() -> Problem {
    Problem::new(
        "illegal_transition",
        "a task's column follows its review",
        "Use review_request, review_approve or review_request_changes.",
    )
}
