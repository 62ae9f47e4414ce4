//! A task's evidence.

use muster_api::{Evidence, EvidenceGlance, EvidenceState, Experiment};
use muster_domain::evidence::{HunkEvidence, HunkVerdict, NeverRan, TestEvidence};
use muster_domain::naming::count;

use crate::page::{Page, Span, accent, bold, dim, good, plain, waiting};

const SHORT_ID: usize = 8;
const NAMED_TESTS: usize = 3;

pub fn glance(EvidenceGlance { state, revision, stale, counts }: &EvidenceGlance) -> Vec<Span> {
    let tried = counts.total - counts.untried;
    let mut spans = vec![match state {
        _ if *stale => dim(format!("{} on revision {revision}, which is out of date", counts.headline())),
        EvidenceState::Queued => accent(format!("queued, {tried} of {} tried", count(counts.total, "hunk"))),
        EvidenceState::Running => {
            accent(format!("running, {tried} of {} tried", count(counts.total, "hunk")))
        }
        EvidenceState::OutOfTime => plain(format!("{}, and then the budget ran out", counts.headline())),
        EvidenceState::Stopped => plain(format!("{}, and then it stopped", counts.headline())),
        EvidenceState::Finished => plain(counts.headline()),
    }];
    if counts.hollow {
        spans.push(waiting("; its tests pass without the change"));
    }
    if counts.weakened_tests > 0 {
        spans.push(waiting(format!("; {} weakened", count(counts.weakened_tests, "test"))));
    }
    spans
}

pub fn page(evidence: &Evidence) -> Page {
    let Evidence { stale, counts, results, unavailable, .. } = evidence;
    let Some((revision, state)) = evidence.revision.zip(evidence.state) else {
        return Page::of([plain(match unavailable {
            Some(problem) => format!("There is no evidence: {}. {}", problem.message, problem.hint),
            None => {
                "There is no evidence yet. It is gathered when the checks pass, or with --wait.".to_owned()
            }
        })]);
    };
    let mut page = Page::of(glance(&EvidenceGlance { state, revision, stale: *stale, counts: *counts }));
    results.notes.iter().for_each(|note| page.quote(2, waiting, note));
    let of_source = results.hunks.iter().filter(|hunk| hunk.verdict != HunkVerdict::Skipped);
    if !state.is_active() || counts.total > 0 {
        let headings = ["HUNK", "PLACE", "VERDICT", "EXPERIMENT", ""];
        page.append(Page::table(headings, of_source.flat_map(rows_of), "The change has no hunk of source."));
    }
    if !results.tests.is_empty() {
        page.append(Page::table(["TEST", "EXPERIMENT", ""], results.tests.iter().map(test_row), ""));
    }
    if !results.never_ran.is_empty() {
        page.append(Page::table(
            ["FILE", "ADDED LINES THAT NEVER RAN"],
            results.never_ran.iter().map(lines_row),
            "",
        ));
    }
    page
}

pub fn experiment(Experiment { title, command, ending, millis, output, .. }: &Experiment) -> Page {
    let mut page = Page::of([bold(title), dim(format!("  $ {command}"))]);
    super::job::output(&mut page, output);
    page.line([plain(ending), dim(format!("  {:.1} s", f64::from(*millis) / 1000.0))]);
    page
}

/// The hunk, and then its functions.
fn rows_of(hunk: &HunkEvidence) -> Vec<[Span; 5]> {
    let id = String::from_iter(hunk.id.0.chars().take(SHORT_ID));
    let place = format!("{}:{}", hunk.path, hunk.line);
    let mut rows = vec![[
        accent(id),
        plain(place),
        verdict(hunk.verdict),
        number(hunk.experiment),
        why(&hunk.reason, &hunk.tests),
    ]];
    for function in &hunk.functions {
        let (name, why) = (plain(format!("  {}", function.name)), why(&function.reason, &function.tests));
        rows.push([plain(""), name, verdict(function.verdict), number(function.experiment), why]);
    }
    rows
}

fn test_row(test: &TestEvidence) -> [Span; 3] {
    let tone = if test.weakened || test.fails_on_base == Some(false) { waiting } else { dim };
    [plain(&test.name), number(test.experiment), tone(test.reason.as_str())]
}

fn lines_row(NeverRan { path, lines }: &NeverRan) -> [Span; 2] {
    let spans = lines.iter().map(|it| {
        if it.first == it.last { it.first.to_string() } else { format!("{}-{}", it.first, it.last) }
    });
    [plain(path), plain(Vec::from_iter(spans).join(", "))]
}

fn verdict(verdict: HunkVerdict) -> Span {
    match verdict {
        HunkVerdict::Pinned => good("pinned"),
        HunkVerdict::Unpinned => waiting("unpinned"),
        HunkVerdict::Structural => plain("structural"),
        HunkVerdict::Skipped => dim("skipped"),
        HunkVerdict::Unknown => dim("unknown"),
    }
}

fn number(experiment: Option<u32>) -> Span {
    dim(experiment.map(|id| id.to_string()).unwrap_or_default())
}

fn why(reason: &str, tests: &[String]) -> Span {
    match tests.len() {
        0 => dim(reason),
        1..=NAMED_TESTS => dim(tests.join(", ")),
        _ => dim(format!("{} and more", tests[..NAMED_TESTS].join(", "))),
    }
}
