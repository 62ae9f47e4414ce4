//! The engine's event stream.

use std::io::{BufRead, BufReader, Lines};
use std::thread;
use std::time::Duration;

use muster_api::Push;
use serde_json::json;
use ureq::BodyReader;

use crate::Result;
use crate::client::{Client, connection_lost};

/// Keeps a client from spinning while a stopping engine still answers.
const PAUSE_BEFORE_RESUMING: Duration = Duration::from_millis(200);

type Stream = Lines<BufReader<BodyReader<'static>>>;

/// Ends when the engine stops. The engine also drops a client that falls behind; then this resumes with a new
/// [`Push::Hello`], and misses no stored event.
pub struct Pushes {
    engine: Client,
    last_seq: Option<i64>,
    stream: Stream,
}

impl Pushes {
    /// Subscribes to the events after `last_seq`, or without it to those from now on.
    pub fn after(client: &Client, last_seq: Option<i64>) -> Result<Self> {
        let engine = Client::new(client.connection().clone());
        Ok(Self { stream: open(&engine, last_seq)?, engine, last_seq })
    }

    /// Returns at the next push that is news, or after a break in the stream, in which one may have been missed.
    pub fn wait_for(&mut self, is_news: impl Fn(&Push) -> bool) -> Result {
        let news = self.find(|push| matches!(push, Push::Hello { .. }) || is_news(push));
        news.map(drop).ok_or_else(|| connection_lost("it has stopped"))
    }

    fn next_line(&mut self) -> Option<String> {
        loop {
            if let Some(Ok(line)) = self.stream.next() {
                return Some(line);
            }
            thread::sleep(PAUSE_BEFORE_RESUMING);
            self.stream = open(&self.engine, self.last_seq).ok()?;
        }
    }
}

impl Iterator for Pushes {
    type Item = Push;

    fn next(&mut self) -> Option<Push> {
        let parse = |line: String| serde_json::from_str(line.strip_prefix("data:")?).ok();
        let push = std::iter::from_fn(|| self.next_line()).find_map(parse)?;
        match &push {
            Push::Hello { seq } => self.last_seq = self.last_seq.or(Some(*seq)),
            Push::Event { event } => self.last_seq = Some(event.seq),
            _ => {}
        }
        Some(push)
    }
}

fn open(engine: &Client, after: Option<i64>) -> Result<Stream> {
    let query = after.map_or(json!({}), |after| json!({ "after": after }));
    Ok(BufReader::new(engine.query_stream("/events", &query)?).lines())
}
