//! A script that is running, with its streams.

use std::collections::VecDeque;
use std::time::Duration;

use muster_agent::{Reader, Writer, uncoloured};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, empty, sink};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use crate::script::{GREETING, Script};
use crate::transport::Shell;

const LINE_BYTES: u64 = 32 << 10;
const COMPLAINT_LINES: usize = 4;
const COMPLAINT_CHARS: usize = 400;

pub(crate) struct Stream {
    pub stdin: Writer,
    pub stdout: BufReader<Reader>,
    pub stderr: Reader,
    pub end: AbortOnDropHandle<bool>,
    /// Reads the script's errors, unless the caller does. It gives the last of them.
    listener: Option<AbortOnDropHandle<String>>,
}

impl Stream {
    pub(super) async fn begin(Shell { mut stdin, stdout, stderr, end }: Shell, script: &Script) -> Self {
        // If this fails, the greeting doesn't come, and the complaint says why.
        let _ = stdin.write_all(script.as_line().as_bytes()).await;
        let mut stream = Self { stdin, stdout: BufReader::new(stdout), stderr, end, listener: None };
        if !script.passes_errors_on {
            stream.listen();
        }
        stream
    }

    pub(super) async fn greeted(&mut self) -> bool {
        while let Some(line) = self.line().await {
            if line == GREETING {
                return true;
            }
        }
        false
    }

    pub async fn line(&mut self) -> Option<String> {
        read_line(&mut self.stdout).await
    }

    /// Dropping the result closes the script's input.
    pub fn take_stdin(&mut self) -> Writer {
        std::mem::replace(&mut self.stdin, Box::new(sink()))
    }

    pub(super) async fn succeeded(&mut self) -> bool {
        (&mut self.end).await.unwrap_or(false)
    }

    /// The last errors that a script which has ended printed.
    pub async fn complaint(&mut self) -> String {
        self.listen();
        let heard = timeout(Duration::from_secs(1), self.listener.take().expect("it listens")).await;
        let heard = heard.ok().and_then(Result::ok).filter(|text| !text.is_empty());
        heard.unwrap_or_else(|| "the connection closed".to_owned())
    }

    fn listen(&mut self) {
        if self.listener.is_none() {
            let errors = std::mem::replace(&mut self.stderr, Box::new(empty()));
            self.listener = Some(AbortOnDropHandle::new(tokio::spawn(last_lines(errors))));
        }
    }
}

/// `None` at the end. A line that is too long comes in pieces.
async fn read_line(reader: &mut (impl AsyncBufRead + Unpin)) -> Option<String> {
    let mut line = Vec::new();
    reader.take(LINE_BYTES).read_until(b'\n', &mut line).await.ok().filter(|length| *length > 0)?;
    Some(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())
}

async fn last_lines(errors: Reader) -> String {
    let mut errors = BufReader::with_capacity(1024, errors);
    let mut lines = VecDeque::new();
    while let Some(line) = read_line(&mut errors).await {
        if !line.is_empty() {
            lines.push_back(String::from_iter(uncoloured(&line).chars().take(COMPLAINT_CHARS)));
        }
        if lines.len() > COMPLAINT_LINES {
            lines.pop_front();
        }
    }
    Vec::from(lines).join(" ")
}
