//! Translates paths in what passes between the machines, so that each side sees only its own.

use std::path::Path;

use muster_agent::{Reader, Writer};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

/// A longer line is passed on in pieces.
const LINE_BYTES: u64 = 16 << 20;

/// Pairs of a path here and the path there.
#[derive(Clone, Default)]
pub(crate) struct Paths(Vec<(String, String)>);

impl Paths {
    pub fn new<'a>(pairs: impl Iterator<Item = (&'a Path, String)>) -> Self {
        Self(pairs.map(|(here, there)| (here.display().to_string(), there)).collect())
    }

    /// For paths within JSON strings.
    pub fn in_json(&self) -> Self {
        let escaped = |path: &str| {
            let string = serde_json::Value::from(path).to_string();
            string[1..string.len() - 1].to_owned()
        };
        Self(self.0.iter().map(|(here, there)| (escaped(here), escaped(there))).collect())
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().map(|(here, there)| (there.clone(), here.clone())).collect())
    }

    pub fn translate(&self, text: &[u8]) -> Vec<u8> {
        self.0.iter().fold(text.to_vec(), |text, (from, to)| bstr::ByteSlice::replace(&text[..], from, to))
    }

    /// Copies a line at a time until either end closes.
    pub async fn copy(self, from: impl AsyncRead + Unpin, mut to: Writer) {
        let mut from = BufReader::new(from);
        loop {
            let mut line = Vec::new();
            let Ok(1..) = (&mut from).take(LINE_BYTES).read_until(b'\n', &mut line).await else { return };
            if to.write_all(&self.translate(&line)).await.is_err() {
                return;
            }
        }
    }
}

/// Two ends of a pipe in memory. Dropping either closes it.
pub(crate) fn pipe() -> (Writer, Reader) {
    let (writer, reader) = tokio::io::duplex(16 << 10);
    (Box::new(writer), Box::new(reader))
}
