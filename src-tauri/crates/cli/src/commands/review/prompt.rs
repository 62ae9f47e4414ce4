//! Questions on standard input. An answer is a line: a key, and perhaps some text after it.

use std::io::{self, Write};

use muster_api::Problem;

use crate::Result;
use crate::output::Output;
use crate::page::{Page, accent};

pub struct Answer {
    pub key: String,
    pub text: Option<String>,
}

impl Answer {
    /// The text after the key, or else the answer to `question`. `None` if that is empty too.
    pub fn text_or_ask(&self, question: &str) -> Result<Option<String>> {
        match &self.text {
            Some(text) => Ok(Some(text.clone())),
            None => Ok(read_line(question)?.filter(|line| !line.is_empty())),
        }
    }
}

pub fn say(page: &Page) -> Result {
    Output::People.progress(page)
}

/// `None` at the end of the input.
pub fn ask(question: &str) -> Result<Option<Answer>> {
    Ok(read_line(question)?.map(|line| match line.split_once(' ') {
        Some((key, text)) => Answer { key: key.to_owned(), text: Some(text.trim().to_owned()) },
        None => Answer { key: line, text: None },
    }))
}

fn read_line(question: &str) -> Result<Option<String>> {
    let read = || {
        let mut out = anstream::stdout();
        write!(out, "{} ", Page::of([accent(question)]).to_string().trim_end())?;
        out.flush()?;
        io::stdin().lines().next().transpose()
    };
    let line = read().map_err(|error| {
        Problem::new(
            "invalid_input",
            format!("the answer can't be read: {error}"),
            "Type it again, as UTF-8.",
        )
    })?;
    Ok(line.map(|line| line.trim().to_owned()))
}
