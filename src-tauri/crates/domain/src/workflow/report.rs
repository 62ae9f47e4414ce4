//! What a step hands in, and what makes that a report.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use ts_rs::TS;

use super::{Claim, FindingId, Impact, Repro};
use crate::config::InnerPath;

const MOST_FINDINGS: usize = 100;
const MOST_BYTES: usize = 500_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// What you did and concluded, in a few sentences
    pub summary: String,
    /// Markdown, where the step asks for a document
    pub document: Option<String>,
    /// Where the step is a review. An empty list says that you looked and found nothing
    pub findings: Option<Vec<Claim>>,
    #[serde(default)]
    pub perspectives: Vec<Perspective>,
    /// One for each finding that you were given
    #[serde(default)]
    pub outcomes: Vec<Ruling>,
    /// For a fix: files outside the diff that you had to edit because the change broke them
    #[serde(default)]
    pub broken_files: Vec<String>,
    /// Only if the spec itself has misread what was asked for: how
    pub misunderstood: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Perspective {
    pub number: u32,
    /// What you looked at from it, and what you saw
    pub note: String,
    /// The perspective itself, which Muster fills in.
    #[serde(default)]
    #[schemars(skip)]
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ruling {
    #[serde(deserialize_with = "number_or_text")]
    #[schemars(with = "u32")]
    pub finding_id: FindingId,
    pub result: Verdict,
    #[serde(default)]
    pub note: String,
    /// For a fix, as it turned out
    pub impact: Option<Impact>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Fixed,
    Declined,
    Reverted,
    Pass,
    Fail,
    Unverifiable,
    Dropped,
}

/// What a step's report must have.
#[derive(Clone, Debug, PartialEq)]
pub enum Expects {
    Summary,
    Document,
    Findings,
    /// Findings, and a note from each of this many.
    Perspectives(u32),
    /// Findings, and a reason for each of this many claims that is dropped.
    Merged(u32),
    Fixes(Vec<FindingId>),
    Verdicts(Vec<FindingId>),
}

type Flaw = Result<(), String>;

impl Expects {
    /// The error says what to mend.
    pub fn check(&self, report: &Report) -> Flaw {
        require(!report.summary.trim().is_empty(), "`summary` is empty")?;
        let size = serde_json::to_vec(report).map_or(0, |json| json.len());
        require(size <= MOST_BYTES, format!("the report is over {MOST_BYTES} bytes"))?;
        match self {
            Self::Summary => Ok(()),
            Self::Document => require(
                report.document.as_ref().is_some_and(|text| !text.trim().is_empty()),
                "`document` is missing",
            ),
            Self::Findings => check_findings(report),
            Self::Perspectives(count) => {
                let noted = report.perspectives.iter().filter(|it| !it.note.trim().is_empty());
                let noted: BTreeSet<_> = noted.map(|it| it.number).collect();
                let missing = Vec::from_iter((1..=*count).filter(|number| !noted.contains(number)));
                require(missing.is_empty(), format!("`perspectives` has no note for {missing:?}"))?;
                check_findings(report)
            }
            Self::Merged(count) => {
                check_rulings(report, &Vec::from_iter(1..=*count), &[Verdict::Dropped])?;
                check_findings(report)
            }
            Self::Fixes(ids) => {
                check_all_ruled(report, ids, &[Verdict::Fixed, Verdict::Declined, Verdict::Reverted])
            }
            Self::Verdicts(ids) => {
                check_all_ruled(report, ids, &[Verdict::Pass, Verdict::Fail, Verdict::Unverifiable])
            }
        }
    }

    /// It ends every prompt, so a project's own text can't leave it out.
    pub fn instructions(&self) -> String {
        const FINDINGS: &str = "`findings`, which is empty if you found nothing. Report only faults that you can \
            point to. Where you can, give a `repro`: a new test file that fails because of the fault, and the \
            command that runs it. Muster runs it, and a finding that it reproduces is believed";
        let wanted = match self {
            Self::Summary => return format!("{OPENING} with a `summary`. {CLOSING}"),
            Self::Document => "your `document`".to_owned(),
            Self::Findings => FINDINGS.to_owned(),
            Self::Perspectives(count) => {
                format!("`perspectives` (a note for each of 1 to {count}) and {FINDINGS}")
            }
            Self::Merged(_) => {
                "the merged `findings`. For each critical or high one that you leave out or lower, add \
                to `outcomes` its `findingId`, the `result` dropped, and your reason as the `note`"
                    .to_owned()
            }
            Self::Fixes(_) => {
                "`outcomes`: for each `findingId`, a `result` (fixed, declined or reverted), a `note`, \
                and the fix's `impact`"
                    .to_owned()
            }
            Self::Verdicts(_) => {
                "`outcomes`: for each `findingId`, a `result` (pass, fail or unverifiable) and a `note`"
                    .to_owned()
            }
        };
        format!("{OPENING} with a `summary` and {wanted}. {CLOSING}")
    }
}

const OPENING: &str = "End by calling the `muster` server's `report_submit`";
const CLOSING: &str = "Without that call, this step has failed. After it, end your turn.";

impl Report {
    pub(super) fn claims(&self, role: &str) -> impl Iterator<Item = (String, Claim)> {
        self.findings.iter().flatten().map(|claim| (role.to_owned(), claim.clone()))
    }

    pub(super) fn ruling_on(&self, id: FindingId) -> Option<&Ruling> {
        self.outcomes.iter().find(|ruling| ruling.finding_id == id)
    }
}

impl Ruling {
    /// `Declined: it is intended`.
    pub(super) fn in_words(&self) -> String {
        format!("{:?}: {}", self.result, self.note).trim_end_matches([':', ' ']).to_owned()
    }
}

fn check_findings(report: &Report) -> Flaw {
    let findings = report.findings.as_ref().ok_or("`findings` is missing; it is [] if you found nothing")?;
    require(findings.len() <= MOST_FINDINGS, format!("there are over {MOST_FINDINGS} findings"))?;
    findings.iter().zip(1..).try_for_each(|(claim, number)| {
        check_claim(claim).map_err(|flaw| format!("in finding {number}, {flaw}"))
    })
}

fn check_claim(claim: &Claim) -> Flaw {
    let Claim { category, file, issue, why, fix, .. } = claim;
    for (name, text) in [("category", category), ("file", file), ("issue", issue), ("why", why), ("fix", fix)]
    {
        require(!text.trim().is_empty(), format!("`{name}` is empty"))?;
    }
    require(!file.starts_with('/'), "`file` is not from the repository's root")?;
    require(claim.line != Some(0), "`line` counts from 1")?;
    let Some(Repro { file, test, command }) = &claim.repro else { return Ok(()) };
    require(!command.trim().is_empty() && !command.contains('\0'), "the repro has no `command`")?;
    require(file.is_some() == test.is_some(), "the repro needs both its `file` and its `test`")?;
    let Some(file) = file else { return Ok(()) };
    let path =
        InnerPath::try_from(file.clone()).map_err(|flaw| format!("the repro's `file`: {flaw}"))?.path();
    require(path != claim.path(), "the repro would replace the file that it tests; give it one of its own")
}

fn check_rulings(report: &Report, ids: &[FindingId], allowed: &[Verdict]) -> Flaw {
    let mut seen = BTreeSet::new();
    report.outcomes.iter().try_for_each(|Ruling { finding_id: id, result, .. }| {
        require(ids.contains(id), format!("you were given no finding {id}, only {ids:?}"))?;
        require(seen.insert(id), format!("finding {id} has two outcomes"))?;
        require(allowed.contains(result), format!("a `result` here is one of {allowed:?}").to_lowercase())
    })
}

fn check_all_ruled(report: &Report, ids: &[FindingId], allowed: &[Verdict]) -> Flaw {
    check_rulings(report, ids, allowed)?;
    let missing = Vec::from_iter(ids.iter().filter(|id| report.ruling_on(**id).is_none()));
    require(missing.is_empty(), format!("`outcomes` has none for the `findingId`s {missing:?}"))
}

fn require(holds: bool, flaw: impl Into<String>) -> Flaw {
    if holds { Ok(()) } else { Err(flaw.into()) }
}

fn number_or_text<'de, D: Deserializer<'de>>(from: D) -> Result<FindingId, D::Error> {
    let written = serde_json::Value::deserialize(from)?.to_string();
    written
        .trim_matches(['"', '#'])
        .parse()
        .map_err(|_| de::Error::custom(format!("{written} is no `findingId`")))
}
