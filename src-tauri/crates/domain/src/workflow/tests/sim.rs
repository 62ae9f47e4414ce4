//! An engine with files in memory. Their words decide: `broken` fails the checks, `secret` fails the audit, and
//! `mended` passes a repro.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

pub use super::super::*;
use crate::lifecycle::Changeset;
use crate::protection::Protection;
use crate::test_changes::{changes, object_id};
use crate::{ObjectId, RepoPath, RevisionNumber, TaskNumber};

pub type Files = BTreeMap<String, String>;

/// The task's change is lines 10 to 29 of this file.
pub const FILE: &str = "src/a.rs";

pub struct Sim {
    pub workflow: &'static Workflow,
    pub brief: RunBrief,
    pub journal: Journal,
    pub files: Files,
    /// In place of what the files decide.
    pub checks: Option<Checked>,
    /// As in an earlier run, on the same lines.
    pub dismissed: Vec<Claim>,
    /// In this run.
    pub dismissals: Vec<(FindingId, Dismissal)>,
    /// What has been asked of it.
    pub steps: Vec<Step>,
    pub at_once: Vec<usize>,
    pub filed: Vec<FindingId>,
    pub hand_off: Option<String>,
    trees: HashMap<ObjectId, Files>,
}

fn base() -> Files {
    Files::from([FILE, "src/b.rs"].map(|path| (path.to_owned(), lines(9))))
}

pub fn lines(count: usize) -> String {
    "line\n".repeat(count)
}

impl Sim {
    /// On a task that is completed.
    pub fn of(name: &str) -> Self {
        let mut sim = Self::pending(name);
        sim.files.insert(FILE.to_owned(), lines(29));
        sim.brief.is_built = true;
        sim
    }

    pub fn pending(name: &str) -> Self {
        Self {
            workflow: Workflow::named(name).unwrap(),
            brief: RunBrief { request: "The request".to_owned(), memory: 16 << 30, ..RunBrief::default() },
            journal: Journal::new(),
            files: base(),
            checks: None,
            dismissed: Vec::new(),
            dismissals: Vec::new(),
            steps: Vec::new(),
            at_once: Vec::new(),
            filed: Vec::new(),
            hand_off: None,
            trees: HashMap::from([(object_id("base"), base())]),
        }
    }

    pub fn set(mut self, toml: &str) -> Self {
        self.brief.config = toml_edit::de::from_str(toml).unwrap();
        self
    }

    /// To its end or its next question. `agent` gives what to lay over a clean report: see [`Self::reply`].
    pub fn play(&mut self, mut agent: impl FnMut(&Step, &mut Files) -> Value) -> Progress {
        loop {
            let (progress, due) = self.workflow.advance(&self.brief, &self.journal);
            if progress.ending.is_some() {
                return progress;
            }
            assert!(self.journal.len() < 2000, "the run doesn't end");
            let (key, request) =
                due.requests.into_iter().next().expect("a run with no ending has something due");
            self.at_once.extend(matches!(request, Request::Agent(_)).then_some(due.at_once));
            self.serve(&key, request, &mut agent);
        }
    }

    pub fn answer(&mut self, progress: &Progress, choice: Choice) {
        let question = progress.question.as_ref().expect("it asks");
        if choice == Choice::Dismiss {
            question.findings.iter().for_each(|id| self.dismiss(progress, *id));
        }
        assert!(question.choices.contains(&choice), "{question:?}");
        self.journal.insert(
            question.key.clone(),
            Answer::Decided(RunDecision { choice, reason: Some("Because".into()) }),
        );
    }

    pub fn serve(&mut self, key: &str, request: Request, agent: &mut impl FnMut(&Step, &mut Files) -> Value) {
        let says = |files: &Files, word: &str| files.values().any(|text| text.contains(word));
        let answer = match request {
            Request::Agent(step) => {
                let answer = self.reply(&step, agent);
                let is_failure = matches!(answer, Answer::Failed(_));
                self.journal
                    .insert(if is_failure { failure_key(key, step.attempt) } else { key.to_owned() }, answer);
                return self.steps.push(step);
            }
            Request::Survey => Answer::Work(self.work()),
            Request::Checks(content) => Answer::Checked(match &self.checks {
                Some(checked) => checked.clone(),
                None if says(&self.trees[&content.tree], "broken") => Checked::Failed("raw failure".into()),
                None => Checked::Passed("raw output".into()),
            }),
            Request::Repro { on: content, repro, .. } => Answer::Tried(match repro.command.as_str() {
                "missing" => ReproResult::NotRun("not found".into()),
                command if command == "true" || says(&self.trees[&content.tree], "mended") => {
                    ReproResult::Passed("ok".into())
                }
                _ => ReproResult::Failed("not ok".into()),
            }),
            Request::Locate(tree, places) => Answer::Located(self.locate(&tree, &places)),
            Request::Place { tree, places, earlier } => Answer::Placed {
                located: self.locate(&tree, &places),
                moved: earlier.iter().map(|spot| self.follow(spot.as_ref()?, &tree)).collect(),
            },
            Request::Restore(tree, paths) => {
                for path in paths.iter().map(ToString::to_string) {
                    self.files.remove(&path);
                    self.files.extend(self.trees[&tree].get(&path).map(|text| (path, text.clone())));
                }
                Answer::Work(self.work())
            }
            Request::Dismissed(mut findings) => {
                let ids = self.dismissed_among(&findings);
                findings.retain(|finding| ids.contains_key(&finding.id));
                Answer::Dismissed(
                    findings.into_iter().map(|it| Dismissed { claim: it.claim, id: Some(it.id) }).collect(),
                )
            }
            Request::File(finding) => {
                self.filed.push(finding.id);
                Answer::Filed(TaskNumber(100 + finding.id))
            }
            Request::HandOff(_, note) => {
                self.hand_off = Some(note);
                Answer::Done
            }
        };
        self.journal.insert(key.to_owned(), answer);
    }

    pub fn dismiss(&mut self, progress: &Progress, id: FindingId) {
        let finding = progress.findings.iter().find(|finding| finding.id == id).unwrap();
        self.dismissals.push((id, Dismissal::of(finding)));
    }

    /// As the person is shown it.
    pub fn restated(&self, progress: &Progress) -> Progress {
        progress
            .clone()
            .restated(&self.dismissed_among(&progress.findings), self.brief.config.confidence_threshold)
    }

    fn dismissed_among(&self, findings: &[Finding]) -> BTreeMap<FindingId, String> {
        let earlier =
            self.dismissed.iter().map(|claim| (None, serde_json::from_value(json!(claim)).unwrap()));
        let all = self.dismissals.iter().map(|(id, it)| (Some(*id), it.clone())).chain(earlier);
        let ids = all.flat_map(|(own, it)| it.covered(findings, own, |spot, tree| self.follow(spot, tree)));
        ids.map(|id| (id, String::new())).collect()
    }

    fn locate(&self, tree: &ObjectId, places: &[(RepoPath, Option<u32>)]) -> Vec<bool> {
        Vec::from_iter(places.iter().map(|(path, line)| {
            let text = self.trees[tree].get(&path.to_string());
            text.is_some_and(|text| line.is_none_or(|line| line as usize <= text.lines().count()))
        }))
    }

    /// Only the lines that say `header`, at the top of a file, move the others.
    fn follow(&self, spot: &Spot, tree: &ObjectId) -> Option<u32> {
        let headers =
            |tree| Some(self.trees[tree].get(&spot.path.to_string())?.matches("header").count() as u32);
        Some(spot.line + headers(tree)? - headers(&spot.tree)?)
    }

    /// The steps' names, in the order that they ran.
    pub fn story(&self) -> String {
        Vec::from_iter(self.steps.iter().map(|step| step.name)).join(" ")
    }

    pub fn count(&self, name: &str) -> usize {
        self.steps.iter().filter(|step| step.name == name).count()
    }

    pub fn last(&self, name: &str) -> &Step {
        self.steps.iter().rfind(|step| step.name == name).expect("it has run")
    }

    pub fn tree(&self) -> ObjectId {
        object_id(&format!("{:?}", self.files))
    }

    /// A string from `agent` is a failure. A writer that edits nothing adds a line, unless it says `idle`.
    fn reply(&mut self, step: &Step, agent: &mut impl FnMut(&Step, &mut Files) -> Value) -> Answer {
        let before = self.files.clone();
        let said = agent(step, &mut self.files);
        if let Some(cause) = said.as_str() {
            return Answer::Failed(Failure { cause: cause.to_owned(), was_killed: cause == "killed" });
        }
        if step.access == Access::Worktree && self.files == before && said["idle"] != true {
            append(&mut self.files, FILE, &format!("edit {}", self.steps.len()));
        }
        let rule = |ids: &[FindingId], result: &str| {
            let result = said["result"].as_str().unwrap_or(result);
            json!({ "outcomes": Vec::from_iter(ids.iter().map(|id| json!({ "findingId": id, "result": result, "impact": said["impact"] }))) })
        };
        let mut report = match &step.expects {
            Expects::Summary => json!({}),
            Expects::Document => json!({ "document": format!("See `{FILE}`.") }),
            Expects::Findings | Expects::Merged(_) => json!({ "findings": [] }),
            Expects::Perspectives(count) => {
                json!({ "findings": [], "perspectives": Vec::from_iter((1..=*count).map(|number| json!({ "number": number, "note": "Seen" }))) })
            }
            Expects::Fixes(ids) => rule(ids, "fixed"),
            Expects::Verdicts(ids) => rule(ids, "pass"),
        };
        report["summary"] = "Done".into();
        said.as_object().into_iter().flatten().for_each(|(name, value)| report[name] = value.clone());
        let report = serde_json::from_value(report).map_err(|error| error.to_string());
        match report.and_then(|report| step.expects.check(&report).map(|()| report)) {
            Ok(report) => Answer::Reported { report, meddled: said["meddled"] == true },
            Err(cause) => Answer::Failed(Failure { cause, was_killed: false }),
        }
    }

    fn work(&mut self) -> Work {
        let (base, tree) = (base(), self.tree());
        self.trees.insert(tree.clone(), self.files.clone());
        let pairs = self
            .files
            .iter()
            .map(|(path, new)| (path.as_str(), base.get(path).map_or("", String::as_str), new.as_str()));
        let changed = Vec::from_iter(pairs.filter(|(_, old, new)| old != new));
        let audit = changed.iter().flat_map(|(path, _, text)| {
            let secrets = text.lines().enumerate().filter(|(_, line)| line.contains("secret"));
            secrets.map(move |(index, line)| AuditFailure::Known {
                id: format!("{path} {line}"),
                text: format!("A secret in {path}:{}", index + 1),
            })
        });
        let content = (RevisionNumber(self.trees.len() as u32), Changeset { base: object_id("base"), tree });
        Work::new(content, &changes(&changed).0, &Protection::default(), audit.collect())
    }
}

pub fn append(files: &mut Files, path: &str, line: &str) {
    *files.entry(path.to_owned()).or_default() += &format!("{line}\n");
}

/// On line 15, with `more` laid over it.
pub fn claim(severity: &str, more: &Value) -> Value {
    let mut claim = json!({
        "severity": severity, "category": "logic", "file": FILE, "line": 15, "issue": "The loop runs once too often",
        "why": "It reads past the end", "fix": "Stop earlier", "confidence": 0.9, "impact": "low",
    });
    more.as_object().into_iter().flatten().for_each(|(name, value)| claim[name] = value.clone());
    claim
}

pub fn finding(severity: &str) -> Value {
    finding_with(severity, &json!({}))
}

pub fn finding_with(severity: &str, more: &Value) -> Value {
    json!({ "findings": [claim(severity, more)] })
}

pub fn repro(command: &str) -> Value {
    json!({ "repro": { "file": "tests/repro.rs", "test": "x", "command": command } })
}

pub fn clean(_: &Step, _: &mut Files) -> Value {
    json!({})
}

/// An agent that says `report` in the steps that `is_it` picks, and is clean in the rest.
pub fn only(mut is_it: impl FnMut(&Step) -> bool, report: Value) -> impl FnMut(&Step, &mut Files) -> Value {
    move |step, _| if is_it(step) { report.clone() } else { json!({}) }
}

#[track_caller]
pub fn assert_ends(progress: &Progress, outcome: Outcome, words: &str) {
    let ending = progress.ending.as_ref().unwrap();
    assert!(ending.outcome == outcome && ending.reason.contains(words), "{ending:?}");
}

pub fn objection(progress: &Progress) -> Option<String> {
    progress.objection(Circumstances::default())
}

pub fn markdown(progress: &Progress) -> String {
    progress.to_markdown(Some(8), Circumstances::default())
}

pub fn material(step: &Step) -> String {
    String::from_iter(step.material.iter().map(|(_, text)| text.as_str()))
}
