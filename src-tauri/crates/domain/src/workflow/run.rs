//! The context that a workflow runs in. Each call returns its answer from the journal, or halts so that the engine can
//! carry out the request.

use std::cell::RefCell;
use std::collections::HashSet;

use super::journal::failure_key;
use super::{
    Answer, Checked, Choice, Document, Due, EndCause, Failure, FindingId, Journal, Key, Outcome, Progress,
    Question, Report, Request, RunBrief, RunDecision, RunEnding, Step, StepRecord, StepState, Work,
    concurrency_for,
};
use crate::{ObjectId, RepoPath};

const ABANDONED: &str = "The person abandoned it.";
/// A step gets one retry.
const ATTEMPTS: usize = 2;
/// After this many batches in a row in which a worker was killed, steps run one at a time.
const MOST_KILLED_BATCHES: u32 = 2;

pub(super) enum Halt {
    Needs(Due),
    Ended(RunEnding),
}

pub(super) type Flow<T> = Result<T, Halt>;

pub(super) struct Run<'a> {
    pub brief: &'a RunBrief,
    pub progress: Progress,
    journal: &'a Journal,
    /// The keys that it has looked up.
    read: RefCell<HashSet<Key>>,
    requests: u32,
    killed_batches: u32,
}

pub(super) struct Reported {
    pub report: Report,
    pub meddled: bool,
}

/// Returns the journal's answer to `request` if it matches `pattern`. Otherwise halts with the request.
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
    pub fn new(brief: &'a RunBrief, journal: &'a Journal) -> Self {
        Self {
            brief,
            journal,
            progress: Progress::default(),
            read: RefCell::default(),
            requests: 0,
            killed_batches: 0,
        }
    }

    pub fn into_progress(mut self, ending: Option<RunEnding>) -> Progress {
        self.progress.weigh_risks(self.brief.config.confidence_threshold);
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

    /// The text of the document `name`, or empty if there is none.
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

    /// Runs the checks. Never returns `Untrusted`: the person is asked until the commands are trusted.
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
            record.state = state;
            record.summary = summary;
            match checked? {
                Checked::Untrusted => {
                    let text = "The project's commands are not trusted, so its checks can't run. Trust them, then retry.";
                    self.ask(text, &[Choice::Retry], Vec::new())?;
                }
                checked => return Ok(checked),
            }
        }
    }

    /// Asks the person. Abandoning is always one of the choices, and ends the run.
    pub fn ask(&mut self, text: &str, choices: &[Choice], findings: Vec<FindingId>) -> Flow<RunDecision> {
        self.ask_about("question", text, None, choices, findings)
    }

    /// `topic` goes into the key, so that no stored answer to another question can be taken for this one's.
    pub fn ask_about(
        &mut self,
        topic: &str,
        text: &str,
        code: Option<String>,
        choices: &[Choice],
        findings: Vec<FindingId>,
    ) -> Flow<RunDecision> {
        let key = self.next_key(topic);
        let Some(Answer::Decided(decision)) = self.answer(&key) else {
            let choices = [choices, &[Choice::Abandon]].concat();
            self.progress.question = Some(Question { key, text: text.to_owned(), code, choices, findings });
            return Err(Halt::Ended(RunEnding::new(Outcome::Blocked, text)));
        };
        let reason = decision.reason.as_ref().map_or(".".to_owned(), |reason| format!(": {reason}"));
        let choice = format!("{:?}", decision.choice).to_lowercase();
        self.note(format!("{text} The person chose to {choice}{reason}"));
        match decision.choice {
            Choice::Abandon => {
                Err(Halt::Ended(RunEnding::new(Outcome::Stopped, ABANDONED).caused_by(EndCause::Abandoned)))
            }
            _ => Ok(decision.clone()),
        }
    }

    pub fn agent(&mut self, step: Step) -> Flow<Reported> {
        self.batch(vec![step], 1).map(|mut reports| reports.remove(0))
    }

    /// Runs the steps in parallel: as many at once as the project has set, or else as the machine's memory allows.
    pub fn agents(&mut self, steps: Vec<Step>) -> Flow<Vec<Report>> {
        let set = self.brief.config.concurrency;
        let at_once = set.map_or(concurrency_for(self.brief.memory), |set| set.get() as usize);
        let is_serial = self.killed_batches >= MOST_KILLED_BATCHES;
        let first = self.progress.steps.len();
        let reports = self.batch(steps, if is_serial { 1 } else { at_once })?;
        let mut failures = self.progress.steps[first..].iter().flat_map(|step| self.failures_of(&step.key));
        if !is_serial {
            self.killed_batches = if failures.any(|it| it.was_killed) { self.killed_batches + 1 } else { 0 };
        }
        Ok(reports.into_iter().map(|reported| reported.report).collect())
    }

    /// Marks the latest step as failed at its gate.
    pub fn fail_gate(&mut self, failure: &str) {
        if let Some(step) = self.progress.steps.last_mut().filter(|step| step.state != StepState::Failed) {
            step.state = StepState::Failed;
            step.failures.push(failure.to_owned());
        }
    }

    /// Ends the run with a pass, or as blocked if the checks have failed.
    pub fn pass(&self, work: &Work, reason: impl Into<String>, checks: &Checked) -> RunEnding {
        if matches!(checks, Checked::Failed(_)) {
            return RunEnding::new(Outcome::Blocked, "No finding is open, but the checks fail.");
        }
        let reason = self.progress.reason_if_overridden().unwrap_or_else(|| reason.into());
        RunEnding {
            tree: Some(work.content.tree.clone()),
            revision: Some(work.revision),
            ..RunEnding::new(Outcome::Passed, reason)
        }
    }

    pub fn next_key(&mut self, name: &str) -> Key {
        self.requests += 1;
        self.key(name)
    }

    pub fn answer(&self, key: &str) -> Option<&'a Answer> {
        self.read.borrow_mut().insert(key.to_owned());
        self.journal.get(key)
    }

    pub fn has_read_all(&self) -> bool {
        self.journal.keys().all(|key| self.read.borrow().contains(key))
    }

    fn key(&self, name: &str) -> Key {
        format!("{:03}-{name}", self.requests)
    }

    /// Runs the steps, and returns their reports only once every step has a valid one.
    fn batch(&mut self, steps: Vec<Step>, at_once: usize) -> Flow<Vec<Reported>> {
        let mut reports = Vec::new();
        let mut due = Due { requests: Vec::new(), at_once };
        let mut fatal = None;
        for step in steps {
            let role = if step.role == step.name { String::new() } else { format!("-{}", step.role) };
            let key = self.next_key(&format!("{}{role}", step.name));
            let failures = self.failures_of(&key);
            let answer = self.answer(&key);
            let round = self.progress.rounds;
            let was_killed = failures.iter().any(|failure| failure.was_killed);
            due.at_once = if was_killed { 1 } else { due.at_once };
            // A step that was killed in a parallel batch probably ran out of memory, so it gets an extra attempt.
            let attempts = ATTEMPTS + usize::from(was_killed && at_once > 1);

            let record = self.record(key.clone(), step.name, Some(step.role));
            record.failures = failures.iter().map(|failure| failure.cause.clone()).collect();
            match answer {
                Some(Answer::Reported { report, meddled }) if step.expects.check(report).is_ok() => {
                    record.state = StepState::Done;
                    record.summary = Some(report.summary.clone());
                    record.perspectives = report.perspectives.clone();
                    reports.push(Reported { report: report.clone(), meddled: *meddled });
                }
                _ if failures.len() >= attempts => {
                    record.state = StepState::Failed;
                    let cause = &failures[failures.len() - 1].cause;
                    let times = if attempts == 2 { "twice".to_owned() } else { format!("{attempts} times") };
                    fatal = Some(format!("The {} step ({}) failed {times}: {cause}", step.name, step.role));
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
            Some(reason) => Err(Halt::Ended(RunEnding::new(Outcome::Failed, reason))),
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
