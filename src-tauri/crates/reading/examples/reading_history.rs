//! Measures the reading aids on a repository's history. See docs/reading.md.
//!
//! `cargo run --release --example reading_history -- PATH COMMITS`
//!
//! The summary goes to standard error, and a line for each group to standard output.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use muster_domain::ObjectId;
use muster_domain::aids::{GroupKind, MoveEnd};
use muster_domain::change::read_changes;
use muster_git::Repository;
use muster_reading::{Analysis, Flags, Reader};

const LEAST_LINES: u32 = 100;
const ALLOWED_MILLISECONDS: f64 = 200.0;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Measured {
    subject: String,
    lines: f64,
    lines_saved: f64,
    decisions: f64,
    decisions_saved: f64,
    moved_lines: f64,
    moved_lines_by_git: f64,
    milliseconds: f64,
    milliseconds_of_git: f64,
}

fn main() -> Result<()> {
    let [_, path, count] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a checkout and a number of commits".into());
    };
    let (repository, count) = (Repository::discover(Path::new(path))?, count.parse::<usize>()?);
    let listing = git(path, &["rev-list", "--parents", "--min-parents=1", "--max-parents=1", "HEAD"])?;
    let mut all = Vec::new();
    for (commit, parent) in listing.lines().filter_map(|line| line.split_once(' ')) {
        all.extend(measure(&repository, path, parent, commit)?);
        if all.len() == count {
            break;
        }
    }
    report(&all);
    Ok(())
}

/// `None` for a small commit. Generated files are left out, since they are folded anyway.
fn measure(repository: &Repository, path: &str, parent: &str, commit: &str) -> Result<Option<Measured>> {
    let id = |id: &str| ObjectId::try_from(id.to_owned()).map_err(|_| format!("{id} is no commit"));
    let mut entries = repository.compare(&id(parent)?, &id(commit)?)?;
    entries.retain(|entry| !entry.path.looks_generated());
    let files = read_changes(entries, &repository.objects()?)?;
    let hunks = Vec::from_iter(files.iter().flat_map(|file| file.hunks.iter()));
    if hunks.iter().map(|hunk| hunk.span.old.len() + hunk.span.new.len()).sum::<u32>() < LEAST_LINES {
        return Ok(None);
    }

    let began = Instant::now();
    let Analysis { groups, reading, .. } = Reader::default().analyse(&files, &Flags::default());
    let milliseconds = began.elapsed().as_secs_f64() * 1000.0;
    let (moved_lines_by_git, milliseconds_of_git) = moved_by_git(path, parent, commit)?;
    for group in &groups {
        println!("{commit}\t{:?}\t{}\t{}", group.kind, group.hunk_ids.len(), group.label);
    }

    let size = |end: &MoveEnd| f64::from(end.lines.last + 1 - end.lines.first);
    let moves = groups.iter().filter(|group| group.kind == GroupKind::Moved).flat_map(|group| &group.moves);
    Ok(Some(Measured {
        subject: git(path, &["log", "-1", "--format=%s", commit])?.to_lowercase(),
        lines: reading.changed_lines.into(),
        lines_saved: (reading.changed_lines - reading.lines_to_read).into(),
        decisions: hunks.len() as f64,
        decisions_saved: groups.iter().map(|group| group.hunk_ids.len().saturating_sub(1)).sum::<usize>()
            as f64,
        moved_lines: moves.map(|it| size(&it.from) + size(&it.to)).sum(),
        moved_lines_by_git,
        milliseconds,
        milliseconds_of_git,
    }))
}

/// How many lines git colours as moved, and how long it takes.
fn moved_by_git(path: &str, parent: &str, commit: &str) -> Result<(f64, f64)> {
    let colours = ["-c", "color.diff.oldMoved=magenta", "-c", "color.diff.newMoved=magenta"];
    let diff = [
        "diff",
        "--color",
        "--color-moved=blocks",
        "--color-moved-ws=allow-indentation-change",
        parent,
        commit,
    ];
    let began = Instant::now();
    let output = git(path, &[&colours[..], &diff].concat())?;
    let milliseconds = began.elapsed().as_secs_f64() * 1000.0;
    Ok((output.lines().filter(|line| line.starts_with("\x1b[35m")).count() as f64, milliseconds))
}

fn report(all: &[Measured]) {
    let sum = |value: fn(&Measured) -> f64| all.iter().map(value).sum::<f64>();
    let spread = |value: fn(&Measured) -> f64| {
        let mut values = Vec::from_iter(all.iter().map(value));
        values.sort_by(f64::total_cmp);
        let at = |percent: usize| values.get(values.len() * percent / 100).copied().unwrap_or_default();
        format!("median {:.0}, 90th percentile {:.0}", at(50), at(90))
    };
    let in_time =
        all.iter().filter(|it| it.milliseconds <= ALLOWED_MILLISECONDS.max(2.0 * it.milliseconds_of_git));
    let lines = 100.0 * sum(|it| it.lines_saved) / sum(|it| it.lines);
    let decisions = 100.0 * sum(|it| it.decisions_saved) / sum(|it| it.decisions);
    eprintln!(
        "{} commits change {} lines in {} hunks",
        all.len(),
        sum(|it| it.lines),
        sum(|it| it.decisions)
    );
    eprintln!("% of lines saved: in all {lines:.0}, {}", spread(|it| 100.0 * it.lines_saved / it.lines));
    eprintln!(
        "% of decisions saved: in all {decisions:.0}, {}",
        spread(|it| 100.0 * it.decisions_saved / it.decisions)
    );
    for word in ["rename", "split"] {
        let commits = Vec::from_iter(all.iter().filter(|it| it.subject.contains(word)));
        let (saved, hunks) =
            commits.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.decisions_saved, sum.1 + it.decisions));
        eprintln!("in {} commits that say {word:?}: {saved} of {hunks} decisions saved", commits.len());
    }
    eprintln!("moved lines: {}, and by git {}", sum(|it| it.moved_lines), sum(|it| it.moved_lines_by_git));
    eprintln!("ms: {}; git: {}", spread(|it| it.milliseconds), spread(|it| it.milliseconds_of_git));
    eprintln!("within 200 ms or twice git's time: {}", in_time.count());
}

fn git(path: &str, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&Command::new("git").args(["-C", path]).args(args).output()?.stdout)
        .into_owned())
}
