use std::fs::File;
use std::io::Write;

use muster_agent::LogFile;
use muster_api::{LogEntry, LogLine};
use tempfile::TempDir;

fn line(turn: u32, bytes: usize) -> LogLine {
    LogLine { at: 0, turn, entry: LogEntry::Message { text: "é\n".repeat(bytes / 4) } }
}

fn scratch() -> (TempDir, LogFile) {
    let folder = TempDir::new().unwrap();
    let log = LogFile::new(folder.path().join("logs/1.jsonl"));
    (folder, log)
}

#[test]
fn a_log_that_does_not_exist_is_empty() {
    let (_folder, log) = scratch();
    for page in [log.page_after(7).unwrap(), log.page_before(u64::MAX).unwrap()] {
        assert_eq!((page.lines, page.start, page.end, page.size), (vec![], 0, 0, 0));
    }
}

#[test]
fn paging_either_way_gives_each_line_once_even_one_larger_than_a_page() {
    let (_folder, log) = scratch();
    let lines: Vec<_> = (0..300).map(|turn| line(turn, if turn == 150 { 600_000 } else { 4_000 })).collect();
    for line in &lines {
        log.append(line).unwrap();
    }

    let mut forwards = vec![log.page_after(0).unwrap()];
    while let Some(page) = forwards.last().filter(|page| page.end < page.size) {
        forwards.push(log.page_after(page.end).unwrap());
    }
    let mut backwards = vec![log.page_before(log.size().unwrap()).unwrap()];
    while backwards[0].start > 0 {
        backwards.insert(0, log.page_before(backwards[0].start).unwrap());
    }

    for pages in [forwards, backwards] {
        assert!(pages.iter().all(|page| page.lines.len() < lines.len() / 2));
        assert!(pages.into_iter().flat_map(|page| page.lines).eq(lines.iter().cloned()));
    }
}

#[test]
fn a_torn_line_costs_no_other_and_leaves_no_reader_waiting() {
    let (folder, log) = scratch();
    log.append(&line(1, 8)).unwrap();
    let mut file = File::options().append(true).open(folder.path().join("logs/1.jsonl")).unwrap();
    file.write_all(br#"{"at":0,"tu"#).unwrap();

    let page = log.page_before(u64::MAX).unwrap();
    assert_eq!((&page.lines[..], page.end), (&[line(1, 8)][..], page.size));

    log.append(&line(2, 8)).unwrap();
    assert_eq!(log.page_after(page.end).unwrap().lines, [line(2, 8)]);
}
