//! A task's agent log on disk: JSON lines that are only ever appended.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use muster_api::{LogLine, LogPage};

/// The size limit of a page, exceeded only to fit a longer line.
const PAGE_BYTES: u64 = 256 * 1024;

/// A log file. Its methods block. A line left incomplete by a crash is skipped without affecting other lines.
#[derive(Clone, Debug)]
pub struct LogFile {
    path: PathBuf,
}

impl LogFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn append(&self, line: &LogLine) -> io::Result<()> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
        let mut last = *b"\n";
        if let Some(offset) = file.metadata()?.len().checked_sub(1) {
            file.read_exact_at(&mut last, offset)?;
        }
        let mut bytes = if last == *b"\n" { vec![] } else { vec![b'\n'] };
        serde_json::to_writer(&mut bytes, line)?;
        bytes.push(b'\n');
        file.write_all(&bytes)
    }

    /// The file's size in bytes, or 0 if it doesn't exist yet.
    pub fn size(&self) -> io::Result<u64> {
        match fs::metadata(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(0),
            metadata => Ok(metadata?.len()),
        }
    }

    pub fn page_after(&self, offset: u64) -> io::Result<LogPage> {
        let size = self.size()?;
        let start = offset.min(size);
        let mut reach = PAGE_BYTES;
        loop {
            let end = size.min(start + reach);
            let bytes = self.read(start, end)?;
            if bytes.contains(&b'\n') || end == size {
                return Ok(page(start, &bytes, size));
            }
            reach *= 2;
        }
    }

    pub fn page_before(&self, offset: u64) -> io::Result<LogPage> {
        let size = self.size()?;
        let end = offset.min(size);
        let mut reach = PAGE_BYTES;
        loop {
            let start = end.saturating_sub(reach);
            let bytes = self.read(start, end)?;
            if start == 0 {
                return Ok(page(0, &bytes, size));
            }
            // The bytes begin in the middle of a line, which belongs to the previous page.
            let cut = bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |at| at + 1);
            if bytes[cut..].contains(&b'\n') {
                return Ok(page(start + cut as u64, &bytes[cut..], size));
            }
            reach *= 2;
        }
    }

    fn read(&self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (end - start) as usize];
        if !bytes.is_empty() {
            File::open(&self.path)?.read_exact_at(&mut bytes, start)?;
        }
        Ok(bytes)
    }
}

/// The whole lines of `bytes`, which were read at `start`.
fn page(start: u64, bytes: &[u8], size: u64) -> LogPage {
    let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
    let lines =
        bytes[..whole].split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let end = start + whole as u64;
    // An unfinished last line is left out of the size, or a reader would keep asking for more.
    let size = if start + bytes.len() as u64 == size { end } else { size };
    LogPage { lines: lines.collect(), start, end, size }
}
