//! What people and agents may type as names, titles and text, and the slugs made of them.

use crate::Refusal;
use crate::actor::{OUTSIDE, PERSON, SYSTEM};

/// The Latin one, and the full-width one of Chinese and Japanese.
pub const QUESTION_MARKS: [char; 2] = ['?', '？'];
pub const TITLE_LIMIT: usize = 500;
pub const TEXT_LIMIT: usize = 200_000;
const LABEL_LIMIT: usize = 50;
const LABELS_LIMIT: usize = 500;
const NAME_LIMIT: usize = 32;
const SLUG_LIMIT: usize = 40;

/// A title is one line.
pub fn title(typed: &str) -> Result<String, Refusal> {
    bounded("the title", &one_line(typed), TITLE_LIMIT)?.ok_or(Refusal::Empty("the title"))
}

pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.split(|c: char| c.is_whitespace() || c == '\0').filter(|word| !word.is_empty()))
        .join(" ")
}

pub fn text(what: &'static str, typed: &str) -> Result<String, Refusal> {
    optional_text(what, Some(typed))?.ok_or(Refusal::Empty(what))
}

/// Blank text counts as none.
pub fn optional_text(what: &'static str, typed: Option<&str>) -> Result<Option<String>, Refusal> {
    bounded(what, typed.unwrap_or_default(), TEXT_LIMIT)
}

/// Nothing typed leaves `text` as it is, and blank text clears it.
pub fn edit_text(what: &'static str, text: &mut Option<String>, typed: Option<&str>) -> Result<(), Refusal> {
    if typed.is_some() {
        *text = optional_text(what, typed)?;
    }
    Ok(())
}

/// Normalises labels to one line each, without duplicates. Commas separate labels, as they do in the UI.
pub fn labels(typed: &[String]) -> Result<Vec<String>, Refusal> {
    let mut labels = Vec::<String>::new();
    for label in typed.iter().flat_map(|text| text.split([',', '，', '、'])) {
        let label = bounded("a label", &one_line(label), LABEL_LIMIT)?;
        labels.extend(
            label.filter(|label| labels.iter().all(|other| other.to_lowercase() != label.to_lowercase())),
        );
        bounded("the list of labels", &labels.concat(), LABELS_LIMIT)?;
    }
    Ok(labels)
}

/// The name of a member or an agent.
pub fn name(typed: &str) -> Result<String, Refusal> {
    let reserved =
        [PERSON, SYSTEM, OUTSIDE, "you", "system"].iter().any(|word| typed.eq_ignore_ascii_case(word));
    let valid = typed.starts_with(char::is_alphabetic)
        && typed.chars().count() <= NAME_LIMIT
        && typed.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    if valid && !reserved { Ok(typed.to_owned()) } else { Err(Refusal::BadName(typed.to_owned())) }
}

/// `12-retry-uploads`: safe as a branch name and as a folder name, whatever the title holds.
pub fn slug(number: u32, title: &str) -> String {
    let mut slug = number.to_string();
    for word in title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() >= SLUG_LIMIT {
            break;
        }
        slug.push('-');
        slug.push_str(&word.to_ascii_lowercase());
    }
    slug
}

fn bounded(what: &'static str, typed: &str, limit: usize) -> Result<Option<String>, Refusal> {
    if typed.chars().count() > limit {
        return Err(Refusal::TooLong { what, limit });
    }
    Ok((!typed.trim().is_empty()).then(|| typed.to_owned()))
}

/// Joins `items` with commas for a message. A long list is cut short, and says how many more there are.
pub fn list(items: &[impl std::fmt::Display]) -> String {
    const MOST_LISTED: usize = 12;
    let mut names: Vec<_> = items.iter().take(MOST_LISTED).map(ToString::to_string).collect();
    if items.len() > MOST_LISTED {
        names.push(format!("and {} more", items.len() - MOST_LISTED));
    }
    names.join(", ")
}

/// "1 hunk", "2 hunks".
pub fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_holds_nothing_that_git_or_a_shell_would_read() {
        assert_eq!(slug(12, "Retry uploads"), "12-retry-uploads");
        assert_eq!(slug(3, "--force ../$(rm -rf) a.lock"), "3-force-rm-rf-a-lock");
        assert_eq!(slug(4, "上传重试"), "4");
        assert_eq!(slug(5, &"x".repeat(100)), "5");
    }

    #[test]
    fn a_title_is_one_line_of_bounded_length() {
        assert_eq!(title("  two\nlines ").as_deref(), Ok("two lines"));
        assert_eq!(title(" \n"), Err(Refusal::Empty("the title")));
        assert!(title(&"文".repeat(TITLE_LIMIT)).is_ok());
        assert!(title(&"x".repeat(TITLE_LIMIT + 1)).is_err());
    }

    #[test]
    fn nobody_can_take_the_name_of_the_person() {
        for typed in ["user", "User", "muster", "-x", "a b", ""] {
            assert_eq!(name(typed), Err(Refusal::BadName(typed.to_owned())));
        }
        assert!(name("dev-2").is_ok());
    }
}
