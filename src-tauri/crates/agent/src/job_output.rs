//! Keeps the last part of a job's output, however much the job prints.

use std::collections::VecDeque;
use std::path::Path;
use std::{fs, io};

use muster_api::JobOutput;

use crate::readable::uncoloured;

const KEPT_BYTES: usize = 1 << 20;
const ESCAPE: u8 = 0x1b;

#[derive(Default)]
pub struct Tail {
    /// How many bytes came before `kept`.
    start: u64,
    kept: VecDeque<u8>,
    is_whole: bool,
}

impl Tail {
    /// Reads what [`Tail::save`] wrote. A missing file reads as no output.
    pub fn load(path: &Path) -> Self {
        let file = fs::read(path).unwrap_or_default();
        let (start, kept) = file.split_first_chunk().unwrap_or((&[0; 8], &[]));
        Self { start: u64::from_be_bytes(*start), kept: kept.to_vec().into(), is_whole: true }
    }

    pub fn save(&mut self, path: &Path) -> io::Result<()> {
        self.is_whole = true;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, [&self.start.to_be_bytes(), &*self.kept.make_contiguous()].concat())
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend(bytes);
        let excess = self.kept.len().saturating_sub(KEPT_BYTES);
        self.kept.drain(..excess);
        self.start += excess as u64;
    }

    /// How many bytes the job has printed in total.
    pub fn printed(&self) -> u64 {
        self.start + self.kept.len() as u64
    }

    pub fn after(&mut self, offset: u64) -> JobOutput {
        let skipped = offset.saturating_sub(self.start).min(self.kept.len() as u64);
        let mut bytes = &self.kept.make_contiguous()[skipped as usize..];
        let last_line = bytes.rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        // Hold back an unfinished last line, which may stop halfway through a character or a colour code.
        if !self.is_whole && (last_line.contains(&ESCAPE) || str::from_utf8(last_line).is_err()) {
            bytes = &bytes[..bytes.len() - last_line.len()];
        }
        let start = self.start + skipped;
        JobOutput {
            text: uncoloured(&String::from_utf8_lossy(bytes)),
            start,
            end: start + bytes.len() as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_never_gets_half_a_colour_code_or_character() {
        let (mut tail, mut read, mut offset) = (Tail::default(), String::new(), 0);
        for byte in "\x1b[31m失败\x1b[0m\nok".bytes() {
            tail.push(&[byte]);
            let JobOutput { text, end, .. } = tail.after(offset);
            (read, offset) = (read + &text, end);
        }
        assert_eq!(read, "失败\nok");
    }

    #[test]
    fn a_flood_keeps_its_end_and_its_offsets() {
        let (mut tail, folder) = (Tail::default(), tempfile::tempdir().unwrap());
        tail.push(&vec![b'x'; KEPT_BYTES]);
        tail.push(b"end");
        tail.save(&folder.path().join("output")).unwrap();
        let output = Tail::load(&folder.path().join("output")).after(0);
        assert_eq!((output.start, output.text.len(), output.text.ends_with("xend")), (3, KEPT_BYTES, true));
    }
}
