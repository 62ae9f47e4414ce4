//! Lists what the audit takes for secrets in a checkout's latest commits, to measure its false alarms.
//!
//! `cargo run --example audit_history -- PATH COMMITS`

use std::error::Error;
use std::path::Path;
use std::process::Command;

use muster_domain::ObjectId;
use muster_domain::audit::{Rule, audit};
use muster_domain::change::read_changes;
use muster_git::Repository;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, count] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a checkout and a number of commits".into());
    };
    let repository = Repository::discover(Path::new(path))?;
    let list =
        ["-C", path, "rev-list", "--parents", "--min-parents=1", "--max-parents=1", "-n", count, "HEAD"];
    let listing = String::from_utf8(Command::new("git").args(list).output()?.stdout)?;
    let objects = repository.objects()?;

    let (mut added, mut findings, mut stopped) = (0, 0, 0);
    for (commit, parent) in listing.lines().filter_map(|line| line.split_once(' ')) {
        let id = |id: &str| ObjectId::try_from(id.to_owned()).map_err(|_| format!("{id} is no commit"));
        let files = read_changes(repository.compare(&id(parent)?, &id(commit)?)?, &objects)?;
        added += files.iter().flat_map(|file| file.hunks.iter()).map(|hunk| hunk.span.new.len()).sum::<u32>();
        let mut secrets = audit(&files, &objects)?;
        secrets.retain(|finding| finding.rule == Rule::Secret);
        for secret in &secrets {
            let path = secret.path.as_ref().map(ToString::to_string).unwrap_or_default();
            println!("{commit}\t{path}\t{}\t{}", secret.line.unwrap_or_default(), secret.message);
        }
        findings += secrets.len();
        stopped += usize::from(!secrets.is_empty());
    }
    eprintln!(
        "{} commits add {added} lines. {stopped} have findings, {findings} in all.",
        listing.lines().count()
    );
    Ok(())
}
