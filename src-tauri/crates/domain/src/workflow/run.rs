//! A run as a workflow plays it: each call returns what the journal has, or halts to have it done.

use super::journal::failure_key;
use super::{
    Answer, Brief, Checked, Choice, Decision, Document, Due, Ending, Failure, FindingId, Journal, Key,
    Outcome, Progress, Question, Report, Request, Step, StepRecord, StepState, Work,
};
use crate::{ObjectId, RepoPath};

pub const ABANDONED: &str = "The person abandoned it.";
/// A step gets one retry.
const ATTEMPTS: usize = 2;
/// After this many batches in a row in which a worker was killed, steps run one at a time.
const MOST_KILLED_BATCHES: u32 = 2;

pub(super) enum Halt {
    Needs(Due),
    Ended(Ending),
}

pub(super) type Flow<T> = Result<T, Halt>;

pub(super) struct Run<'a> {
    pub brief: &'a Brief,
    pub progress: Progress,
    journal: &'a Journal,
    requests: u32,
    killed_batches: u32,
}

pub(super) struct Reported {
    pub report: Report,
    pub meddled: bool,
}

/// The answer to `request`, if it is of the kind that `pattern` takes apart.
macro_rules! need {
    ($run:expr, $name:expr, $request:expr, $pattern:pat => $value:expr) => {{
        let key = $run.next_key($name);
        match $run.answer(&key) {
            Some($pattern) => Ok($value),
            _ => Err(Halt::Needs(Due { requests: vec![(key, $request)], at_once: 1 })),
        }
    }};
}
pub(super) use need;

impl<'a> Run<'a> {
    pub fn new(brief: &'a Brief, journal: &'a Journal) -> Self {
        Self { brief, journal, progress: Progress::default(), requests: 0, killed_batches: 0 }
    }

    pub fn into_progress(mut self, ending: Option<Ending>) -> Progress {
        self.progress.findings.sort_by_key(super::Finding::rank);
        Progress { ending, ..self.progress }
    }

    pub fn begin_round(&mut self) {
        self.progress.rounds += 1;
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.progress.notes.push(text.into());
    }

    pub fn keep(&mut self, name: &str, text: &str) {
        self.progress.documents.retain(|document| document.name != name);
        self.progress.documents.push(Document { name: name.to_owned(), text: text.to_owned() });
    }

    /// Empty if there is none.
    pub fn document(&self, name: &str) -> String {
        self.progress
            .documents
            .iter()
            .find(|it| it.name == name)
            .map(|it| it.text.clone())
            .unwrap_or_default()
    }

    pub fn survey(&mut self) -> Flow<Work> {
        need!(self, "survey", Request::Survey, Answer::Work(work) => work.clone())
    }

    pub fn restore(&mut self, from: &Work, paths: Vec<RepoPath>) -> Flow<Work> {
        let request = Request::Restore(from.content.tree.clone(), paths);
        need!(self, "restore", request, Answer::Work(work) => work.clone())
    }

    pub fn locate(&mut self, tree: &ObjectId, places: Vec<(RepoPath, Option<u32>)>) -> Flow<Vec<bool>> {
        need!(self, "locate", Request::Locate(tree.clone(), places), Answer::Located(found) => found.clone())
    }

    /// Never `Untrusted`: the person is asked until they are trusted.
    pub fn checks(&mut self, work: &Work) -> Flow<Checked> {
        loop {
            let request = Request::Checks(work.content.clone());
            let checked = need!(self, "checks", request, Answer::Checked(checked) => checked.clone());
            let (state, summary) = match &checked {
                Ok(Checked::Passed(output)) => (StepState::Done, Some(output.clone())),
                Ok(Checked::Failed(output)) => (StepState::Failed, Some(output.clone())),
                Ok(Checked::NotConfigured | Checked::Untrusted) => (StepState::NotRun, None),
                Err(_) => (StepState::Due, None),
            };
            let record = self.record(self.key("checks"), "checks", None);
            (record.state, record.summary) = (state, summary);
            match checked? {
                Checked::Untrusted => {
                    let text = "The project's commands are not trusted, so its checks can't run. Trust them, then retry.";
                    self.ask(text, &[Choice::Retry], Vec::new())?;
                }
                checked => return Ok(checked),
            }
        }
    }

    /// Abandoning is always a choice, and ends the run.
    pub fn ask(&mut self, text: &str, choices: &[Choice], findings: Vec<FindingId>) -> Flow<Decision> {
        let key = self.next_key("question");
        let Some(Answer::Decided(decision)) = self.answer(&key) else {
            let choices = [choices, &[Choice::Abandon]].concat();
            self.progress.question = Some(Question { key, text: text.to_owned(), choices, findings });
            return Err(Halt::Ended(Ending::new(Outcome::Blocked, text)));
        };
        let reason = decision.reason.as_ref().map_or(".".to_owned(), |reason| format!(": {reason}"));
        let choice = format!("{:?}", decision.choice).to_lowercase();
        self.note(format!("{text} The person chose to {choice}{reason}"));
        match decision.choice {
            Choice::Abandon => Err(Halt::Ended(Ending::new(Outcome::Stopped, ABANDONED))),
            _ => Ok(decision.clone()),
        }
    }

    pub fn agent(&mut self, step: Step) -> Flow<Reported> {
        self.batch(vec![step], 1).map(|mut reports| reports.remove(0))
    }

    /// `at_once` holds unless the project has set its own.
    pub fn agents(&mut self, steps: Vec<Step>, at_once: usize) -> Flow<Vec<Report>> {
        let at_once = self.brief.config.concurrency.map_or(at_once, |set| set.get() as usize);
        let is_serial = self.killed_batches >= MOST_KILLED_BATCHES;
        let first = self.progress.steps.len();
        let reports = self.batch(steps, if is_serial { 1 } else { at_once })?;
        let mut failures = self.progress.steps[first..].iter().flat_map(|step| self.failures_of(&step.key));
        if !is_serial {
            self.killed_batches = if failures.any(|it| it.was_killed) { self.killed_batches + 1 } else { 0 };
        }
        Ok(reports.into_iter().map(|reported| reported.report).collect())
    }

    /// Of the step that was last played.
    pub fn fail_gate(&mut self, failure: &str) {
        if let Some(step) = self.progress.steps.last_mut().filter(|step| step.state != StepState::Failed) {
            step.state = StepState::Failed;
            step.failures.push(failure.to_owned());
        }
    }

    /// Unless the checks have failed.
    pub fn pass(&self, work: &Work, reason: impl Into<String>, checks: &Checked) -> Ending {
        if matches!(checks, Checked::Failed(_)) {
            return Ending::new(Outcome::Blocked, "No finding is open, but the checks fail.");
        }
        let is_overridden = self.progress.findings.iter().any(|it| it.state == super::State::Overridden);
        Ending {
            tree: Some(work.content.tree.clone()),
            revision: Some(work.revision),
            recommends_merge: matches!(checks, Checked::Passed(_)) && !is_overridden,
            ..Ending::new(Outcome::Passed, reason)
        }
    }

    pub fn next_key(&mut self, name: &str) -> Key {
        self.requests += 1;
        self.key(name)
    }

    pub fn answer(&self, key: &str) -> Option<&'a Answer> {
        self.journal.get(key)
    }

    fn key(&self, name: &str) -> Key {
        format!("{:03}-{name}", self.requests)
    }

    /// Goes on only with a report from every step. Nothing else counts as one.
    fn batch(&mut self, steps: Vec<Step>, at_once: usize) -> Flow<Vec<Reported>> {
        let (mut reports, mut due, mut fatal) = (Vec::new(), Due { requests: Vec::new(), at_once }, None);
        for step in steps {
            let role = if step.role == step.name { String::new() } else { format!("-{}", step.role) };
            let key = self.next_key(&format!("{}{role}", step.name));
            let (failures, answer, round) = (self.failures_of(&key), self.answer(&key), self.progress.rounds);
            let was_killed = failures.iter().any(|failure| failure.was_killed);
            due.at_once = if was_killed { 1 } else { due.at_once };
            // Being crowded out by the others was no fault of its own.
            let attempts = ATTEMPTS + usize::from(was_killed && at_once > 1);

            let record = self.record(key.clone(), step.name, Some(step.role));
            record.failures = failures.iter().map(|failure| failure.cause.clone()).collect();
            match answer {
                Some(Answer::Reported { report, meddled }) if step.expects.check(report).is_ok() => {
                    (record.state, record.summary) = (StepState::Done, Some(report.summary.clone()));
                    record.perspectives = report.perspectives.clone();
                    reports.push(Reported { report: report.clone(), meddled: *meddled });
                }
                _ if failures.len() >= attempts => {
                    record.state = StepState::Failed;
                    let cause = &failures[failures.len() - 1].cause;
                    fatal = Some(format!("The {} step ({}) failed twice: {cause}", step.name, step.role));
                }
                _ => {
                    let cause = failures.last().map(|failure| failure.cause.as_str()).unwrap_or_default();
                    let step = Step { round, attempt: failures.len() as u32 + 1, ..step };
                    due.requests.push((
                        key,
                        Request::Agent(step.with("An earlier attempt at this step failed", cause)),
                    ));
                }
            }
        }
        match fatal {
            Some(reason) => Err(Halt::Ended(Ending::new(Outcome::Failed, reason))),
            None if due.requests.is_empty() => Ok(reports),
            None => Err(Halt::Needs(due)),
        }
    }

    fn failures_of(&self, step: &str) -> Vec<&'a Failure> {
        let failure = |attempt| match self.answer(&failure_key(step, attempt)) {
            Some(Answer::Failed(failure)) => Some(failure),
            _ => None,
        };
        (1..).map_while(failure).collect()
    }

    fn record(&mut self, key: Key, name: &str, role: Option<&str>) -> &mut StepRecord {
        self.progress.steps.push(StepRecord {
            key,
            round: self.progress.rounds,
            name: name.to_owned(),
            role: role.map(str::to_owned),
            state: StepState::Due,
            summary: None,
            perspectives: Vec::new(),
            failures: Vec::new(),
        });
        self.progress.steps.last_mut().expect("one was just added")
    }
}
