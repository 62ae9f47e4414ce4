//! The report that a step submits, and its validation.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Perspective {
    pub number: u32,
    /// What you looked at from it, and what you saw
    pub note: String,
    /// The perspective itself, which Muster fills in.
    #[serde(default)]
    #[schemars(skip_deserializing)]
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ruling {
    #[serde(deserialize_with = "number_or_text")]
    #[schemars(with = "u32")]
    pub finding_id: FindingId,
    pub result: ReportVerdict,
    #[serde(default)]
    pub note: String,
    /// For a fix, as it turned out
    pub impact: Option<Impact>,
    /// For a duplicate: the `findingId` that has the same root cause
    pub same_as: Option<FindingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ReportVerdict {
    Fixed,
    Declined,
    Reverted,
    Pass,
    Fail,
    Unverifiable,
    Dropped,
    Duplicate,
}

/// What a step's report must have.
#[derive(Clone, Debug, PartialEq)]
pub enum Expects {
    Summary,
    Document,
    Findings,
    /// Findings, and a note for each of this many perspectives.
    Perspectives(u32),
    /// Which of this many claims are duplicates, and which are dropped and why.
    Merged(u32),
    Fixes(Vec<FindingId>),
    Verdicts(Vec<FindingId>),
}

type Flaw = Result<(), String>;

impl Expects {
    /// Validates `report`. The error tells the agent what to correct.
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
                check_rulings(
                    report,
                    &Vec::from_iter(1..=*count),
                    &[ReportVerdict::Duplicate, ReportVerdict::Dropped],
                )?;
                for ruling in report.outcomes.iter().filter(|it| it.result == ReportVerdict::Duplicate) {
                    let names_another = |id| id != ruling.finding_id && (1..=*count).contains(&id);
                    let flaw = format!("finding {} needs another `findingId` as `sameAs`", ruling.finding_id);
                    require(ruling.same_as.is_some_and(names_another), flaw)?;
                }
                if report.findings.is_some() { check_findings(report) } else { Ok(()) }
            }
            Self::Fixes(ids) => check_all_ruled(
                report,
                ids,
                &[ReportVerdict::Fixed, ReportVerdict::Declined, ReportVerdict::Reverted],
            ),
            Self::Verdicts(ids) => check_all_ruled(
                report,
                ids,
                &[ReportVerdict::Pass, ReportVerdict::Fail, ReportVerdict::Unverifiable],
            ),
        }
    }

    /// How to submit the report. This is appended to every prompt, so a project's own prompt can't leave it out.
    pub fn instructions(&self) -> String {
        const FINDINGS: &str = "`findings`, which is empty if you found nothing. Report only faults that you can \
            point to. Where you can, give a `repro`: a new test file that fails because of the fault, and the \
            command that runs it alone. Muster runs it, and believes the finding if the test itself fails, which a test \
            that can't be compiled or loaded does not";
        let wanted = match self {
            Self::Summary => return format!("{OPENING} with a `summary`. {CLOSING}"),
            Self::Document => "your `document`".to_owned(),
            Self::Findings => FINDINGS.to_owned(),
            Self::Perspectives(count) => {
                format!("`perspectives` (a note for each of 1 to {count}) and {FINDINGS}")
            }
            Self::Merged(_) => {
                "`outcomes`. For a finding with the same root cause as another, give its `findingId`, the `result` \
                duplicate, and the other's as `sameAs`. For one that is mistaken, give the `result` dropped, and your \
                reason as the `note`. Muster keeps all the others as they are"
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

fn check_rulings(report: &Report, ids: &[FindingId], allowed: &[ReportVerdict]) -> Flaw {
    let mut seen = BTreeSet::new();
    report.outcomes.iter().try_for_each(|Ruling { finding_id: id, result, .. }| {
        require(ids.contains(id), format!("you were given no finding {id}, only {ids:?}"))?;
        require(seen.insert(id), format!("finding {id} has two outcomes"))?;
        require(allowed.contains(result), format!("a `result` here is one of {allowed:?}").to_lowercase())
    })
}

fn check_all_ruled(report: &Report, ids: &[FindingId], allowed: &[ReportVerdict]) -> Flaw {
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
