//! The end of `muster review ID`: what has been dropped, and then the verdict.

use muster_api::{ApprovalQuery, Decide, Decided, Diff, Draft, MergeOptions, Task, TaskCommand, Verdict};
use muster_domain::approval::{AfterApproval, ApprovalEffect};
use muster_domain::mark::Decision;
use muster_domain::naming::count;

use super::prompt::{Answer, ask, say};
use crate::client::Client;
use crate::commands::action::Wait;
use crate::output::Output;
use crate::page::{Page, bold, plain, waiting};
use crate::{Result, view};

pub enum Ending {
    /// A verdict was given, or the person has quit.
    Done,
    Back,
    Undo,
}

/// `chosen` is the verdict's key, if it was pressed on a hunk.
pub fn ask_for(routes: &Client, diff: &Diff, chosen: Option<Answer>) -> Result<Ending> {
    if let Some(dropped) = diff.dropped.first() {
        let mut page = Page::of([]);
        view::diff::write_dropped(&mut page, dropped);
        say(&page)?;
        let decision =
            match ask("Agree that it is gone, or put it back [a,r,q]?")?.as_ref().map(|it| it.key.as_str()) {
                Some("a") => Decision::Accepted,
                Some("r") => Decision::Rejected,
                Some("q") | None => return Ok(Ending::Done),
                Some(_) => return Ok(Ending::Back),
            };
        routes.post::<Decided>("/decisions", &Decide::hunks(vec![dropped.id.clone()], decision))?;
        return Ok(Ending::Back);
    }

    let query = ApprovalQuery { revision: Some(diff.revision), merge: false };
    let effect: ApprovalEffect = routes.query("/approval", &query)?;
    let mut page = Page::of([]);
    page.line(view::diff::decisions(diff.counts));
    page.append(view::audit::findings(&diff.findings));
    page.append(effect_page(&effect));
    page.append(unsent_drafts(routes)?);
    say(&page)?;

    // An approval with a surprise in it is asked for again, now that the surprise is on the screen.
    let answer = match chosen.filter(|it| it.key == "R" || !effect.is_surprising) {
        Some(chosen) => Some(chosen),
        None => ask("A approves, M merges too, R requests changes, k goes back [A,M,R,k,u,q]?")?,
    };
    let Some(answer) = answer else { return Ok(Ending::Done) };
    let verdict = |message| Verdict { message, revision: Some(diff.revision), force: false };
    let task: Task = match answer.key.as_str() {
        "A" | "M" => routes.post("/actions", &TaskCommand::Approve(verdict(answer.text.clone())))?,
        "R" => {
            let message = answer.text_or_ask("A message for the owner, if any:")?;
            routes.post("/actions", &TaskCommand::RequestChanges(verdict(message)))?
        }
        "u" => return Ok(Ending::Undo),
        "q" => return Ok(Ending::Done),
        _ => return Ok(Ending::Back),
    };
    if answer.key == "M" && effect.then == AfterApproval::Waits {
        Wait::YES.after(routes, &TaskCommand::Merge(MergeOptions::default()), Output::People)?;
    } else {
        say(&view::task::summary(&task))?;
    }
    Ok(Ending::Done)
}

pub fn effect_page(effect: &ApprovalEffect) -> Page {
    let mut page = Page::of([bold(format!("{}:", effect.label))]);
    page.quote(2, plain, &effect.consequences.join("\n"));
    page
}

/// A warning, if comments that were begun in the window have not been sent.
pub fn unsent_drafts(routes: &Client) -> Result<Page> {
    let drafts: Vec<Draft> = routes.list("/drafts", "drafts")?;
    Ok(match drafts.iter().filter(|draft| draft.is_comment()).count() {
        0 => Page::default(),
        unsent => {
            let comments = count(unsent as u32, "unsent comment");
            Page::of([waiting(format!(
                "The verdict leaves out {comments}. Open the task in the window to send or discard them."
            ))])
        }
    })
}
