//! A turn in which the owner answers a question about the diff. It works in a read-only copy, with no board.

use muster_agent::TurnEnd;
use muster_api::{CommentKind, Member, Problem};
use muster_domain::actor::SYSTEM;
use muster_domain::history::Happening;
use muster_domain::lifecycle::Changeset;
use muster_domain::task::TaskKey;
use muster_domain::text::escaped;
use muster_domain::workflow::fenced;
use muster_domain::{CommentId, RepoPath};
use muster_store::{CommentRecord, Tx};

use super::briefings::Briefing;
use super::spending::Account;
use super::turn::{Heard, Turn, TurnBrief};
use super::{briefings, ending, logs, session, turn};
use crate::base::prompts;
use crate::exec::workers;
use crate::live::slot::AgentSlot;
use crate::live::turns::LiveTurn;
use crate::review::comments;
use crate::task::{LockedTask, TaskHandle};
use crate::{Engine, Result, task};

/// The most of the change that goes into the prompt. The copy has all of its new side.
const PATCH_BYTES: usize = 40_000;

pub(crate) async fn run(engine: &Engine, key: TaskKey, live: &LiveTurn) -> Result<()> {
    // Copying a large tree takes long, and changes nothing of the task, so it is not locked.
    let task = task::load_own(engine, key).await?;
    let Some(&question) = task.teamwork.unanswered.first() else { return Ok(()) };
    let mut turn = match begin(&task, question).await {
        Ok(turn) => turn,
        Err(error) => {
            let mut task = task::lock_own(engine, key).await?;
            return reply(&mut task, engine.store.begin().await?, question, no_answer(&error.into())).await;
        }
    };
    let outcome = session::converse(engine, &mut turn, live).await;
    ending::log_end(&turn, &outcome);

    let mut task = task::lock_own(engine, key).await?;
    let mut tx = engine.store.begin().await?;
    ending::settle_account(&turn, &mut tx, &outcome).await?;
    let words = turn.heard.last_words.trim();
    let answer = match outcome {
        // Either the question was withdrawn, or the next engine asks it again.
        Ok(TurnEnd::Cancelled) => return Ok(tx.commit().await?),
        Ok(TurnEnd::Finished) if words.is_empty() => {
            no_answer(&Problem::new("no_answer", "the agent ended its turn without a word", "Ask again."))
        }
        Ok(TurnEnd::Finished) => (turn.worker.name(), words.to_owned()),
        Err(error) => no_answer(&error.into()),
    };
    reply(&mut task, tx, question, answer).await
}

async fn begin(task: &TaskHandle<'_>, question: CommentId) -> Result<Turn> {
    let (engine, key, number) = (task.engine, task.key, task.number);
    let (worker, config) = (workers::of_task(task).await?, task.config()?);
    let content = task.newest_revision().await?.content;
    let text = brief(task, &worker.member, &content, question).await?;
    let tree = turn::fit_to_review(task, &content.tree).await?;
    let context = turn::in_copy((task, &config), &worker, Some(&tree)).await?;

    let mut tx = engine.store.begin().await?;
    let account =
        Account { engine, project: &task.project, budget: &config.budget, task: Some((key, number)) };
    let spending = account.open(&mut tx, worker.name()).await?;
    tx.commit().await?;
    Ok(Turn {
        project: task.project.clone(),
        config,
        slot: AgentSlot::Answer(key),
        task: Some((key, number)),
        goal: None,
        worker,
        context,
        log: logs::of_answers(task, question.0),
        own_turn: 1,
        brief: TurnBrief { fresh: (text, Vec::new()), ..TurnBrief::default() },
        conversation: None,
        env: Vec::new(),
        spending,
        heard: Heard::default(),
        duty: None,
    })
}

async fn brief(
    task: &TaskHandle<'_>,
    member: &Member,
    content: &Changeset,
    question: CommentId,
) -> Result<String> {
    let mut parts = vec![briefings::for_task(task, Briefing::ANSWER, member)];
    let said = task.engine.store.comments(task.key).await?;
    if let Some((_, result)) = said.iter().rfind(|(_, comment)| comment.kind == CommentKind::Result) {
        parts.push(format!("## What you reported{}", prompts::quote("", result.text.lines())));
    }

    let thread = comments::thread_up_to(task, question, content).await?;
    let path = thread.root.file.as_deref().map(RepoPath::from_display);
    let patch = escaped(
        &task.git(|git| git.patch_to_apply(&content.base, &content.tree, 3, &Vec::from_iter(&path)))?,
    );
    let patch = fenced("diff", &patch[..patch.floor_char_boundary(PATCH_BYTES)]);
    parts.push(format!("## Your change{}\n\n{patch}", if path.is_some() { " to that file" } else { "" }));
    parts.push(format!("## The thread\n\n{}", prompts::thread(&thread)));
    Ok(parts.join("\n\n"))
}

/// The thread says so, in Muster's name, so that nobody waits for an answer that will not come.
fn no_answer(Problem { message, hint, .. }: &Problem) -> (&'static str, String) {
    (SYSTEM, format!("There is no answer.{}", prompts::quote("", message.lines().chain(hint.lines()))))
}

/// The reply is stored as it is, and not as the owner's comment, which would count as answering a request for changes.
async fn reply(
    task: &mut LockedTask<'_>,
    mut tx: Tx<'_>,
    question: CommentId,
    (author, text): (&str, String),
) -> Result<()> {
    if task.settle_question(question) {
        let reply_to = Some(comments::thread_root(task, question).await?.0);
        let answer = CommentRecord {
            reply_to,
            ..CommentRecord::new(CommentKind::Comment, author, text, task.revision)
        };
        let comment = tx.add_comment(task.key, &answer).await?;
        task.note_by(author, Happening::Commented { comment });
    }
    task.commit(tx).await
}
