//! `muster review ID`: goes through the undecided hunks one by one, and ends in a verdict.

use std::collections::HashSet;

use muster_api::{
    Comment, Decide, Decided, Diff, DiffFile, DiffQuery, Hunk, NewComment, Open, Task, TaskCommand,
    TaskDetail,
};
use muster_domain::HunkId;
use muster_domain::anchor::Side;
use muster_domain::mark::Decision;

use super::prompt::{Answer, ask, say};
use super::verdict::{self, Ending};
use crate::client::Client;
use crate::output::explanation;
use crate::page::{Page, bold, dim, plain};
use crate::{Result, view};

const KEYS: [(&str, &str); 13] = [
    ("a, r", "Accept, reject, and move on"),
    ("w TEXT", "Reject, and say why"),
    ("x", "Reset to undecided"),
    ("F", "Accept the rest of the file"),
    ("c TEXT", "Comment"),
    ("j, k", "Next, previous hunk"),
    ("n, p", "Next, previous file"),
    ("g", "Next undecided hunk"),
    ("u, U", "Undo, redo"),
    ("e", "Show more context"),
    ("o", "Open in the editor"),
    ("A, R, M", "Approve, request changes, approve and merge"),
    ("q", "Quit. Your decisions are kept"),
];

const USUAL_CONTEXT: u32 = 3;
const CONTEXT_STEP: u32 = 20;

/// What a key leads to.
enum Next {
    ShowHunk,
    AskAgain,
    /// With the key, if a verdict was already chosen.
    Verdict(Option<Answer>),
    Quit,
}

struct Walk {
    routes: Client,
    diff: Diff,
    /// The hunks that were decided before the walk began. It passes over them.
    passed_over: HashSet<HunkId>,
    /// The index of the current hunk among those of the walk.
    place: usize,
    context: u32,
}

pub fn run(routes: Client) -> Result {
    let task: Task = routes.get("")?;
    let diff = read_diff(&routes)?;
    say(&view::task::heading(&task))?;
    let hunks = diff.files.iter().flat_map(|file| &file.hunks);
    let passed_over =
        hunks.filter(|hunk| hunk.is_read() && !hunk.returned).map(|hunk| hunk.id.clone()).collect();
    let mut walk = Walk { routes, diff, passed_over, place: 0, context: USUAL_CONTEXT };

    let mut next = Next::ShowHunk;
    loop {
        let outcome = match next {
            Next::ShowHunk => walk.show(),
            Next::AskAgain => walk.ask(),
            Next::Verdict(chosen) => walk.conclude(chosen),
            Next::Quit => return Ok(()),
        };
        next = match outcome {
            Ok(next) => next,
            Err(problem) => {
                say(&explanation(&problem))?;
                // The agent may have edited the hunk meanwhile. If the engine has gone, this ends the walk.
                walk.read_again()?;
                Next::ShowHunk
            }
        };
    }
}

/// It is a glance, because only the hunks that are walked through get read.
fn read_diff(routes: &Client) -> Result<Diff> {
    routes.query("/diff", &DiffQuery { glance: true, ..DiffQuery::default() })
}

impl Walk {
    fn hunks(&self) -> Vec<(&DiffFile, &Hunk)> {
        let all = self.diff.files.iter().flat_map(|file| file.hunks.iter().map(move |hunk| (file, hunk)));
        all.filter(|(_, hunk)| !self.passed_over.contains(&hunk.id)).collect()
    }

    /// Reads the diff again, and stays on the same hunk if it is still there.
    fn read_again(&mut self) -> Result {
        let current = self.hunks().get(self.place).map(|(_, hunk)| hunk.id.clone());
        self.diff = read_diff(&self.routes)?;
        let same = self.hunks().iter().position(|(_, hunk)| Some(&hunk.id) == current.as_ref());
        self.place = same.unwrap_or(self.place).min(self.hunks().len().saturating_sub(1));
        Ok(())
    }

    fn show(&self) -> Result<Next> {
        let Some(&(file, hunk)) = self.hunks().get(self.place) else { return Ok(Next::Verdict(None)) };
        let mut shown = DiffFile { hunks: vec![hunk.clone()], ..file.clone() };
        if self.context != USUAL_CONTEXT {
            let (path, to, context) = (vec![file.path.clone()], Some(self.diff.revision), Some(self.context));
            let wider: Diff = self
                .routes
                .query("/diff", &DiffQuery { path, to, context, glance: true, ..DiffQuery::default() })?;
            shown.hunks =
                wider.files.into_iter().flat_map(|file| file.hunks).filter(|it| it.id == hunk.id).collect();
        }
        let mut page = Page::of([]);
        view::diff::write_file(&mut page, &shown, view::diff::Style::Lines);
        let new_lines = hunk.lines.new_range();
        let mut findings = self.diff.findings.clone();
        findings.retain(|it| {
            it.file.as_ref() == Some(&file.path) && it.line.is_none_or(|line| new_lines.contains(&line))
        });
        page.append(view::audit::findings(&findings));
        say(&page).map(|()| Next::AskAgain)
    }

    fn ask(&mut self) -> Result<Next> {
        let question =
            format!("({}/{}) Accept this hunk [a,r,w,c,j,k,u,q,?]?", self.place + 1, self.hunks().len());
        let Some(answer) = ask(&question)? else { return Ok(Next::Quit) };
        let (file, hunk) = self.hunks()[self.place];
        let (path, hunk) = (file.path.clone(), hunk.clone());
        match answer.key.as_str() {
            "a" => self.decide(vec![hunk.id], Decision::Accepted, None),
            "r" => self.decide(vec![hunk.id], Decision::Rejected, None),
            "w" => match answer.text_or_ask("Why?")? {
                Some(reason) => self.decide(vec![hunk.id], Decision::Rejected, Some(reason)),
                None => Ok(Next::AskAgain),
            },
            "x" => self.decide(vec![hunk.id], Decision::Pending, None),
            "F" => {
                let rest = file.hunks.iter().filter(|it| !it.is_read() || it.id == hunk.id);
                self.decide(rest.map(|it| it.id.clone()).collect(), Decision::Accepted, None)
            }
            "c" => self.comment(path, &hunk, &answer),
            "j" if self.place + 1 == self.hunks().len() => Ok(Next::Verdict(None)),
            "j" => Ok(self.go_to(self.place + 1)),
            "k" => Ok(self.go_to(self.place.saturating_sub(1))),
            "n" => Ok(self.next_file(&path)),
            "p" => Ok(self.previous_file(&path)),
            "g" => Ok(self.next_undecided()),
            "u" => self.step(&TaskCommand::Undo),
            "U" => self.step(&TaskCommand::Redo),
            "e" => {
                self.context += CONTEXT_STEP;
                Ok(Next::ShowHunk)
            }
            "o" => {
                let open =
                    Open { terminal: false, file: Some(path), line: Some(hunk.lines.new_range().start) };
                self.routes.post::<Task>("/actions", &TaskCommand::Open(open)).map(|_| Next::AskAgain)
            }
            "A" | "R" | "M" => Ok(Next::Verdict(Some(answer))),
            "q" => say(&Page::of(view::diff::decisions(self.diff.counts))).map(|()| Next::Quit),
            _ => say(&Page::table(["KEY", "DOES"], KEYS.map(|(key, does)| [bold(key), plain(does)]), ""))
                .map(|()| Next::AskAgain),
        }
    }

    fn go_to(&mut self, place: usize) -> Next {
        self.place = place;
        self.context = USUAL_CONTEXT;
        Next::ShowHunk
    }

    fn next_file(&mut self, path: &str) -> Next {
        let next = self.hunks().iter().skip(self.place).position(|(file, _)| file.path != path);
        next.map_or(Next::Verdict(None), |distance| self.go_to(self.place + distance))
    }

    fn previous_file(&mut self, path: &str) -> Next {
        let hunks = self.hunks();
        let previous = hunks[..self.place]
            .iter()
            .rfind(|(file, _)| file.path != path)
            .map_or(path, |(file, _)| &file.path);
        let first = hunks.iter().position(|(file, _)| file.path == previous);
        self.go_to(first.unwrap_or(0))
    }

    /// Looks onwards from the current hunk, and then from the start.
    fn next_undecided(&mut self) -> Next {
        let hunks = self.hunks();
        let mut places = (self.place + 1..hunks.len()).chain(0..hunks.len());
        match places
            .find(|&place| !hunks[place].1.is_read() || (hunks[place].1.returned && place > self.place))
        {
            Some(place) => self.go_to(place),
            None => Next::Verdict(None),
        }
    }

    fn decide(&mut self, hunks: Vec<HunkId>, decision: Decision, reason: Option<String>) -> Result<Next> {
        self.routes.post::<Decided>("/decisions", &Decide { reason, ..Decide::hunks(hunks, decision) })?;
        self.read_again()?;
        Ok(if decision == Decision::Pending { Next::ShowHunk } else { self.next_undecided() })
    }

    fn comment(&self, path: String, hunk: &Hunk, answer: &Answer) -> Result<Next> {
        let Some(text) = answer.text_or_ask("Comment:")? else { return Ok(Next::AskAgain) };
        let mut comment = NewComment {
            text,
            file: Some(path),
            revision: Some(self.diff.revision),
            ..NewComment::default()
        };
        if hunk.label.is_none() {
            let lines = &hunk.lines;
            let (side, first, count) = match lines.new_lines {
                0 => (Side::Old, lines.old_start, lines.old_lines),
                added => (Side::New, lines.new_start, added),
            };
            comment = NewComment {
                side: Some(side),
                line: Some(first),
                end_line: Some(first + count - 1),
                ..comment
            };
        }
        let comment: Comment = self.routes.post("/comments", &comment)?;
        say(&Page::of([dim(format!("Added comment {}.", comment.id))])).map(|()| Next::AskAgain)
    }

    /// Undoes or redoes, and goes to the first hunk whose decision that has changed.
    fn step(&mut self, command: &TaskCommand) -> Result<Next> {
        let TaskDetail { undo, redo, .. } = self.routes.get("")?;
        self.routes.post::<Task>("/actions", command)?;
        let (verb, what) = if *command == TaskCommand::Undo { ("Undid", undo) } else { ("Redid", redo) };
        say(&Page::of([dim(format!("{verb} {}.", what.unwrap_or_default()))]))?;

        let before = Vec::from_iter(self.diff.files.iter().flat_map(|file| file.hunks.clone()));
        self.read_again()?;
        let mut now = self.diff.files.iter().flat_map(|file| &file.hunks);
        let Some(changed) = now.find(|hunk| !before.contains(hunk)).map(|hunk| hunk.id.clone()) else {
            return Ok(Next::ShowHunk);
        };
        self.passed_over.remove(&changed);
        let place = self.hunks().iter().position(|(_, hunk)| hunk.id == changed);
        Ok(self.go_to(place.unwrap_or(0)))
    }

    fn conclude(&mut self, chosen: Option<Answer>) -> Result<Next> {
        match verdict::ask_for(&self.routes, &self.diff, chosen)? {
            Ending::Done => Ok(Next::Quit),
            Ending::Back => self.read_again().map(|()| Next::ShowHunk),
            Ending::Undo => self.step(&TaskCommand::Undo),
        }
    }
}
