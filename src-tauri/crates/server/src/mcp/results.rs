//! Turns every tool's result into an MCP answer, and pages those that are too long for an agent.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use muster_api::Problem;
use rmcp::model::{CallToolResult, ContentBlock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::pages::{PAGE_BYTES, Paged, split, start_of};
use super::tool::{Board, Entry, Outcome, Tool};

/// Past this, the oldest results are forgotten. It comes to about 14 MB.
const KEPT_PAGES: usize = 500;
/// For the pointers in the note on the first page.
const NAMED_BYTES: usize = 400;

pub fn tools() -> Vec<Entry> {
    vec![Entry::of::<ReadPage>()]
}

/// The later pages of long results, by id and oldest first. They are kept because a second call might give
/// something else, or repeat what the tool did. An id can't be guessed, so only its caller reads a result.
#[derive(Default)]
pub struct LongResults(Mutex<VecDeque<(String, Vec<Vec<Value>>)>>);

impl LongResults {
    /// `tool` is the name of the tool that was called.
    pub fn answer(&self, tool: &str, outcome: Outcome) -> CallToolResult {
        let result = match outcome {
            // The result of `result_page` is already one page.
            Ok(page) if tool == ReadPage::NAME => return CallToolResult::success(vec![block(&page)]),
            Ok(result) => result,
            Err(Problem { message, hint, .. }) => {
                let text = format!("{}. {}", shortened(&message), shortened(&hint));
                return CallToolResult::error(vec![ContentBlock::text(text)]);
            }
        };
        let Paged { first, cut, later } = split(result);
        let mut content = vec![block(&first)];
        if !later.is_empty() {
            let id = Uuid::new_v4().to_string();
            let pages = later.len() + 1;
            content.push(ContentBlock::text(format!(
                "This is page 1 of {pages} of a long result. These JSON pointers are cut short: {}. If you need \
                 the rest, call result_page with {}",
                start_of(&json!(cut).to_string(), NAMED_BYTES),
                json!({ "resultId": id, "page": 2 }),
            )));
            self.keep(id, later);
        }
        CallToolResult::success(content)
    }

    fn keep(&self, id: String, later: Vec<Vec<Value>>) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.push_back((id, later));
        while kept.len() > 1 && kept.iter().map(|(_, pages)| pages.len()).sum::<usize>() > KEPT_PAGES {
            kept.pop_front();
        }
    }

    fn page(&self, id: &str, number: usize) -> Outcome {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((_, later)) = kept.iter().find(|(known, _)| known == id) else {
            let hint = "Check the resultId, or read the task or the list again for a new one.";
            return Err(Problem::new("unknown_result", "no such result is kept", hint));
        };
        let last = later.len() + 1;
        let Some(pieces) = number.checked_sub(2).and_then(|index| later.get(index)) else {
            let hint = format!("Ask for one from 2 to {last}.");
            return Err(Problem::new("invalid_input", format!("there is no page {number} to read"), hint));
        };
        Ok(json!({ "page": number, "nextPage": (number < last).then_some(number + 1), "pieces": pieces }))
    }
}

/// Truncates the text of a refusal, which may quote an argument of any length.
pub fn shortened(text: &str) -> String {
    let start = start_of(text, PAGE_BYTES / 2);
    if start.len() < text.len() { format!("{start}…") } else { text.to_owned() }
}

fn block(value: &Value) -> ContentBlock {
    ContentBlock::text(value.to_string())
}

/// Read on in a result that was too long for one answer. Each piece's `add` continues the text, list or object at
/// the JSON pointer `at`. While the page has a nextPage, there is more.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadPage {
    /// From the note that came with page 1
    result_id: String,
    /// 2 or more
    page: usize,
}

impl Tool for ReadPage {
    const NAME: &str = "result_page";
    const READ_ONLY: bool = true;

    async fn call(self, board: &Board) -> Outcome {
        board.long_results.page(&self.result_id, self.page)
    }
}
