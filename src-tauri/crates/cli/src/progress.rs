//! Prints a task's jobs as they run, while a command waits for something else.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use muster_api::{Job, JobKind, JobOutput, Push};
use serde_json::json;

use crate::client::Client;
use crate::output::Output;
use crate::page::{Page, dim};
use crate::{Result, view};

/// Runs `request`, and meanwhile shows people the task's setup, hooks and checks.
pub fn during<T>(routes: &Client, output: Output, request: impl FnOnce() -> Result<T>) -> Result<T> {
    // Agents aren't allowed to subscribe to events, so a failure here only turns the progress off.
    let Some(pushes) = (output == Output::People).then(|| routes.pushes().ok()).flatten() else {
        return request();
    };
    let printer = Arc::new(Mutex::new(Some(Printer::from_now(routes)?)));
    let shared = printer.clone();
    thread::spawn(move || {
        for _ in pushes.filter(|push| matches!(push, Push::Job { .. })) {
            // Errors are ignored, since `request` itself reports a lost connection.
            let _ = shared.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(Printer::catch_up);
        }
    });
    let result = request();
    let _ = printer.lock().unwrap_or_else(PoisonError::into_inner).take().as_mut().map(Printer::catch_up);
    result
}

struct Printer {
    routes: Client,
    /// `None` once a job has been printed to its end.
    readers: HashMap<u32, Option<Reader>>,
}

impl Printer {
    fn from_now(routes: &Client) -> Result<Self> {
        let jobs: Vec<Job> = routes.list("/jobs", "jobs")?;
        let over = jobs.iter().filter(|job| !job.state.is_active());
        Ok(Self { routes: routes.clone(), readers: over.map(|job| (job.id, None)).collect() })
    }

    fn catch_up(&mut self) -> Result {
        for job in self.routes.list::<Job>("/jobs", "jobs")?.iter().filter(|job| job.kind != JobKind::Run) {
            let slot = self.readers.entry(job.id).or_insert_with(|| Some(Reader::default()));
            if let Some(reader) = slot {
                Output::People.progress(&reader.read(&self.routes, job)?)?;
            }
            slot.take_if(|_| !job.state.is_active());
        }
        Ok(())
    }
}

/// Reads one job's output, a piece at a time.
#[derive(Default)]
pub struct Reader {
    offset: Option<u64>,
    /// All the output read so far. The first `shown` bytes of it have been printed.
    pub text: String,
    shown: usize,
}

impl Reader {
    /// The job's output since the last call. `job` must have been fetched just before.
    pub fn read(&mut self, routes: &Client, job: &Job) -> Result<Page> {
        let mut page = if self.offset.is_none() { view::job::opening(job) } else { Page::default() };
        let after = self.offset.unwrap_or(0);
        let JobOutput { text, start, end } =
            routes.under("jobs", job.id).query("/output", &json!({ "after": after }))?;
        if start > after {
            page.line([dim(format!("  … {} bytes are left out …", start - after))]);
        }
        self.offset = Some(end);
        self.text += &text;
        let whole = if job.state.is_active() {
            self.text.rfind('\n').map_or(0, |at| at + 1)
        } else {
            self.text.len()
        };
        view::job::output(&mut page, &self.text[self.shown..whole]);
        self.shown = whole;
        if !job.state.is_active() {
            page.line(view::job::ending(job));
        }
        Ok(page)
    }
}
