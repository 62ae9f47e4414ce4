//! The default message and the author of a merged commit.

mod prose;
mod references;
#[cfg(test)]
mod tests;

use self::references::References;
use crate::TaskNumber;
use crate::config::MergeMethod;
use crate::secrets::without_secrets;

const TASK_TRAILER: &str = "Muster-Task:";
const CREDIT_TRAILER: &str = "Co-authored-by:";
const LEFT_OUT: &str = "Some of the work was rejected in review, and is left out.";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Author {
    pub name: String,
    pub email: String,
    /// In git's raw format: seconds, and an offset.
    pub date: String,
}

impl Author {
    pub fn label(&self) -> String {
        format!("{} <{}>", self.name, self.email)
    }
}

/// A commit that the task was made from.
pub struct Original {
    pub author: Author,
    pub message: String,
}

/// Everything that a commit message is built from.
pub struct Draft<'a> {
    pub number: TaskNumber,
    /// The board's highest task number. A `#N` above it can only be an issue on the forge.
    pub last_number: TaskNumber,
    pub title: &'a str,
    pub description: &'a str,
    /// What the owner last reported.
    pub result: &'a str,
    /// Oldest first.
    pub originals: &'a [Original],
    pub has_rejections: bool,
    /// Only the accepted hunks land.
    pub is_partial: bool,
}

impl Draft<'_> {
    pub fn message(&self, method: MergeMethod) -> String {
        let mut references = References::new(self.last_number);
        let title = references.in_task(self.title);
        let description = references.in_task(self.description);
        // A report may quote what was rejected.
        let result = without_secrets(&references.in_result(self.result));

        let mut paragraphs = Vec::new();
        if self.is_partial {
            // The task's texts describe the whole work, so a partial merge must not close any issue yet.
            paragraphs.push(format!("{} (in part)", references::without_closing(&title)));
            paragraphs.push(references.as_mentions());
        } else {
            paragraphs.push(if method == MergeMethod::Merge {
                format!("Merge \"{title}\"")
            } else {
                title.clone()
            });
            paragraphs.extend([&description, &result].map(|text| prose::body(text)));
            paragraphs.extend(self.original_messages(&title));
            if self.has_rejections && paragraphs[1..].iter().any(|text| !text.is_empty()) {
                paragraphs.push(LEFT_OUT.to_owned());
            }
            paragraphs.push(references.missing_from(&paragraphs.join("\n")));
        }
        paragraphs.push(format!("{TASK_TRAILER} {}", self.number));
        paragraphs.retain(|text| !text.is_empty());
        paragraphs.dedup();
        with_credits(&paragraphs.join("\n\n"), self.originals)
    }

    /// The original commits' messages. They were written for the forge, so `#N` in them is left as it is.
    fn original_messages(&self, title: &str) -> Vec<String> {
        let without_credits = |original: &Original| {
            let lines = original.message.lines().filter(|line| credited_in(line).is_none());
            let text = Vec::from_iter(lines).join("\n").trim().to_owned();
            if self.has_rejections { without_secrets(&text) } else { text }
        };
        match self.originals {
            [only] if only.message.lines().next() == Some(title) => {
                let text = without_credits(only);
                vec![text.split_once('\n').map_or("", |(_, body)| body.trim()).to_owned()]
            }
            [only] => vec![without_credits(only)],
            all => all.iter().map(|original| format!("* {}", without_credits(original))).collect(),
        }
    }
}

/// Rewrites references to the board's tasks in `text`, so that a forge doesn't take them for its issues.
pub fn for_a_forge(text: &str, last_number: TaskNumber) -> String {
    References::new(last_number).in_task(text)
}

/// The author of the first original commit. With `None`, the author is the person who merges.
pub fn author(originals: &[Original]) -> Option<&Author> {
    originals.first().map(|original| &original.author)
}

/// `message`, with a trailer for each of the other authors that it doesn't credit yet.
pub fn with_credits(message: &str, originals: &[Original]) -> String {
    let message = message.trim();
    let mut known: Vec<_> = message.lines().filter_map(credited_in).map(address).collect();
    known.extend(author(originals).map(|author| address(&author.label())));
    let mut trailers = Vec::new();
    for original in originals {
        let credited = original.message.lines().filter_map(credited_in).map(str::to_owned);
        for person in [original.author.label()].into_iter().chain(credited) {
            if !known.contains(&address(&person)) {
                known.push(address(&person));
                trailers.push(format!("{CREDIT_TRAILER} {person}"));
            }
        }
    }
    if trailers.is_empty() {
        return message.to_owned();
    }
    let ends_in_trailers = message.rsplit_once("\n\n").is_some_and(|(_, last)| last.lines().all(is_trailer));
    format!("{message}{}{}", if ends_in_trailers { "\n" } else { "\n\n" }, trailers.join("\n"))
}

fn credited_in(line: &str) -> Option<&str> {
    let (key, person) = line.split_at_checked(CREDIT_TRAILER.len())?;
    key.eq_ignore_ascii_case(CREDIT_TRAILER).then_some(person.trim())
}

fn address(person: &str) -> String {
    person.rsplit('<').next().unwrap_or(person).to_lowercase()
}

fn is_trailer(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, _)| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
}
