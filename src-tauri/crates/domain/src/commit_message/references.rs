//! Tells a forge's issues from the board's tasks, since both are written `#12`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::TaskNumber;

/// The words with which GitHub and GitLab close an issue.
const CLOSING: &str = "clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)";
const FORGE_NOUNS: &str = "issues?|bugs?|tickets?|prs?|mrs?|(?:pull|merge) requests?|refs?";

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let lead = format!(r"\b(?:(?<closing>{CLOSING})|(?<noun>{FORGE_NOUNS})|(?<task>tasks?)):? +");
    let address = r"https?://[^\s<>()]+/(?:issues|pull|merge_requests)/\d+";
    let pattern =
        format!(r"(?i)(?<lead>{lead})?(?<name>{address}|(?<prefix>[\w./&-]+)?#(?<number>[1-9]\d*))\b");
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(PartialEq)]
struct Issue {
    /// `#12`, `owner/name#12` or an address.
    name: String,
    is_closed: bool,
}

/// The issues that the texts read so far refer to.
pub struct References {
    last_task: TaskNumber,
    issues: Vec<Issue>,
}

impl References {
    pub fn new(last_task: TaskNumber) -> Self {
        Self { last_task, issues: Vec::new() }
    }

    /// Rewrites a title or a description. A number that could be a task's counts as an issue only if the text calls it
    /// one.
    pub fn in_task(&mut self, text: &str) -> String {
        self.read(text, true)
    }

    /// Rewrites a result. An owner may write "Fixes #3" about its own task, so `#3` counts as an issue only if the
    /// task's title or description called it one.
    pub fn in_result(&mut self, text: &str) -> String {
        self.read(text, false)
    }

    /// A `Fixes` or `Refs` line for each issue that `text` no longer mentions or closes.
    pub fn missing_from(&self, text: &str) -> String {
        let has = |issue: &&Issue| {
            let mut found = REFERENCE.captures_iter(text);
            found.any(|it| it["name"] == issue.name && (it.name("closing").is_some() || !issue.is_closed))
        };
        let line =
            |issue: &Issue| format!("{} {}", if issue.is_closed { "Fixes" } else { "Refs" }, issue.name);
        Vec::from_iter(self.issues.iter().filter(|issue| !has(issue)).map(line)).join("\n")
    }

    /// A `Refs` line for each issue, so that none is closed.
    pub fn as_mentions(&self) -> String {
        Vec::from_iter(self.issues.iter().map(|issue| format!("Refs {}", issue.name))).join("\n")
    }

    fn read(&mut self, text: &str, trusts_wording: bool) -> String {
        // In a list such as "issues #1 and #2", a reference is of the same kind as the one before it.
        let mut previous: Option<(usize, bool, bool)> = None;
        let replaced = REFERENCE.replace_all(text, |found: &Captures| {
            let whole = found.get(0).expect("it has matched");
            let name = &found["name"];
            let is_listed = |(end, ..): &(usize, bool, bool)| {
                matches!(text[*end..whole.start()].trim(), "," | "and" | ", and" | "or")
            };
            let (is_called_issue, is_called_task) = match previous.filter(is_listed) {
                Some((_, issue, task)) if found.name("lead").is_none() => (issue, task),
                _ => (found.name("closing").or(found.name("noun")).is_some(), found.name("task").is_some()),
            };
            previous = Some((whole.end(), is_called_issue, is_called_task));

            let prefix = found.name("prefix").map_or("", |prefix| prefix.as_str());
            // After a word, as in `page#3`, it is no reference. After punctuation, as in `#1/#2`, it is.
            let is_bare = !prefix.ends_with(|c: char| c.is_alphanumeric() || c == '&' || c == '_');
            if !is_bare && (prefix.matches('/').count() != 1 || prefix.ends_with('&')) {
                return whole.as_str().to_owned();
            }
            let number = found.name("number").and_then(|number| number.as_str().parse::<u32>().ok());
            let is_known = self.issues.iter().any(|issue| issue.name == name);
            let is_issue = !is_called_task && (is_known || (is_called_issue && trusts_wording));
            match number.filter(|number| is_bare && *number <= self.last_task.0 && !is_issue) {
                Some(number) => {
                    let lead = found.name("lead").map_or("", |lead| lead.as_str());
                    format!("{lead}{prefix}{}{number}", if is_called_task { "" } else { "task " })
                }
                None => {
                    self.note(
                        if is_bare { &name[prefix.len()..] } else { name },
                        found.name("closing").is_some(),
                    );
                    whole.as_str().to_owned()
                }
            }
        });
        replaced.into_owned()
    }

    fn note(&mut self, name: &str, is_closed: bool) {
        match self.issues.iter_mut().find(|issue| issue.name == name) {
            Some(issue) => issue.is_closed |= is_closed,
            None => self.issues.push(Issue { name: name.to_owned(), is_closed }),
        }
    }
}

/// `Fix #12` becomes `Work on #12`.
pub fn without_closing(text: &str) -> String {
    let replaced = REFERENCE.replace_all(text, |found: &Captures| match found.name("closing") {
        Some(word) if word.as_str().starts_with(char::is_uppercase) => format!("Work on {}", &found["name"]),
        Some(_) => format!("work on {}", &found["name"]),
        None => found[0].to_owned(),
    });
    replaced.into_owned()
}
