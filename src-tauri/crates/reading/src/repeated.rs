//! Finds the hunks that make the same edit.
//!
//! In code, only an edit that means the same wherever it is made counts: a rename, one argument more or less, or a
//! change to imports or comments. Turning `<` into `<=` three times is three things to think about.

use std::collections::{BTreeMap, BTreeSet};

use muster_domain::change::Hunk;
use muster_domain::edit::Edit;
use muster_domain::naming;
use muster_domain::text::escaped;
use rayon::prelude::*;

use crate::source::{HunkAt, ParsedFile, Source};
use crate::syntax::slice;
use crate::tokens::{self, Role, Token};

const LEAST_HUNKS: usize = 3;
const QUOTED_CHARS: usize = 60;

/// All that a hunk does.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Repeat<'d> {
    /// Each old name, with its new one.
    Renames(BTreeSet<(&'d [u8], &'d [u8])>),
    AddedArgument(Argument<'d>),
    RemovedArgument(Argument<'d>),
    Replacement {
        old: &'d [u8],
        new: &'d [u8],
    },
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Argument<'d> {
    function: &'d [u8],
    text: &'d [u8],
    position: Option<u32>,
}

pub(crate) fn find<'d>(
    files: &[ParsedFile<'d>],
    is_free: impl Fn(&Hunk) -> bool + Sync,
) -> BTreeMap<Repeat<'d>, Vec<HunkAt>> {
    let of_file = |(at, file): (usize, &ParsedFile<'d>)| {
        let hunks = file.change.hunks.iter().enumerate();
        let hunks = hunks.filter(|(_, hunk)| matches!(hunk.edit, Edit::Lines { .. }) && is_free(hunk));
        Vec::from_iter(hunks.filter_map(|(index, hunk)| Some((Repeat::of(file, hunk)?, (at, index)))))
    };
    let mut repeats = BTreeMap::<_, Vec<_>>::new();
    for (repeat, hunk) in files.par_iter().enumerate().flat_map_iter(of_file).collect::<Vec<_>>() {
        repeats.entry(repeat).or_default().push(hunk);
    }
    repeats.retain(|repeat, hunks| hunks.len() >= LEAST_HUNKS && !repeat.switches_between_two_things(files));
    repeats
}

impl<'d> Repeat<'d> {
    fn of(file: &ParsedFile<'d>, hunk: &'d Hunk) -> Option<Self> {
        // Without its `*/`, a comment takes in the lines below.
        let changes_what_follows = file.old.open_at(hunk.span.old.end) != file.new.open_at(hunk.span.new.end);
        if changes_what_follows || file.change.differs_only_in_white_space(hunk) {
            return None;
        }
        let (old, new) = (tokens::of(&file.old, hunk.span.old), tokens::of(&file.new, hunk.span.new));
        let renames = renames(&old, &new, &file.old).map(Self::Renames);
        if file.old.syntax.is_none() || file.new.syntax.is_none() {
            return renames.or(Some(Self::Replacement { old: &hunk.removed, new: file.change.added(hunk) }));
        }
        renames
            .or_else(|| extra_argument(&old, &new, &file.new).map(Self::AddedArgument))
            .or_else(|| extra_argument(&new, &old, &file.old).map(Self::RemovedArgument))
            .or_else(|| replacement_in_imports_or_comments(file, &old, &new))
    }

    /// Whether a file defines both an old name and its new one, side by side.
    fn switches_between_two_things(&self, files: &[ParsedFile]) -> bool {
        let Self::Renames(renames) = self else { return false };
        let mut sources = files.iter().flat_map(|file| [&file.old, &file.new]);
        sources.any(|source| renames.iter().any(|(old, new)| source.defines(old) && source.defines(new)))
    }

    pub fn label(&self) -> String {
        match self {
            Self::Renames(renames) => {
                let rename = |(old, new): &(&[u8], &[u8])| format!("{} becomes {}", quoted(old), quoted(new));
                naming::list(&Vec::from_iter(renames.iter().map(rename)))
            }
            Self::AddedArgument(it) => {
                format!("{} gains the argument {}", quoted(it.function), quoted(it.text))
            }
            Self::RemovedArgument(it) => {
                format!("{} loses the argument {}", quoted(it.function), quoted(it.text))
            }
            Self::Replacement { old: [], new } => format!("{} is added", quoted(new)),
            Self::Replacement { old, new: [] } => format!("{} is removed", quoted(old)),
            Self::Replacement { old, new } => format!("{} becomes {}", quoted(old), quoted(new)),
        }
    }

    pub fn old_names(&self) -> Vec<String> {
        let Self::Renames(renames) = self else { return Vec::new() };
        BTreeSet::from_iter(renames.iter().map(|(old, _)| escaped(old))).into_iter().collect()
    }
}

fn renames<'d>(
    old: &[Token<'d>],
    new: &[Token<'d>],
    before: &Source,
) -> Option<BTreeSet<(&'d [u8], &'d [u8])>> {
    if old.len() != new.len() {
        return None;
    }
    let mut renames = BTreeSet::new();
    for (old, new) in old.iter().zip(new).filter(|(old, new)| !old.is_same_as(new)) {
        // If the file had the new name already, the code now refers to another thing.
        let is_taken = matches!(new.role, Role::Name | Role::Text) && before.has_name(new.bytes);
        if is_taken || old.role != new.role || !old.can_be_renamed() || !new.can_be_renamed() {
            return None;
        }
        renames.insert((old.bytes, new.bytes));
    }
    let (old_names, new_names): (BTreeSet<_>, BTreeSet<_>) = renames.iter().copied().unzip();
    let is_one_to_one = old_names.len() == renames.len() && new_names.len() == renames.len();
    (is_one_to_one && !renames.is_empty()).then_some(renames)
}

/// The argument that `longer` has and `shorter` lacks, once or several times, if that is all the difference.
fn extra_argument<'d>(
    mut shorter: &[Token<'d>],
    mut longer: &[Token<'d>],
    source: &Source<'d>,
) -> Option<Argument<'d>> {
    let syntax = source.syntax.as_ref()?;
    let is_separator =
        |token: &&Token| token.role == Role::Code && (token.is_white_space() || token.bytes == b",");
    let mut found = None;
    loop {
        let same = common_length(shorter.iter(), longer.iter());
        (shorter, longer) = (&shorter[same..], &longer[same..]);
        if longer.is_empty() {
            return found.filter(|_| shorter.is_empty());
        }

        let leading = longer.iter().take_while(is_separator).count();
        let argument = syntax.argument_at(longer.get(leading)?.start)?;
        let end = longer.partition_point(|token| token.start < argument.span.end);
        let last = longer[end - 1];
        let text = slice(source.text, &argument.span);
        let this =
            Argument { function: slice(source.text, &argument.function), text, position: argument.position };
        let goes_past_the_hunk = last.start + (last.bytes.len() as u32) < argument.span.end;
        if goes_past_the_hunk || found.as_ref().is_some_and(|earlier| *earlier != this) {
            return None;
        }
        found = Some(this);
        // Inside a list, the separators around the argument carry no meaning.
        longer = &longer[end + longer[end..].iter().take_while(is_separator).count()..];
        shorter = &shorter[shorter.iter().take_while(is_separator).count()..];
    }
}

fn replacement_in_imports_or_comments<'d>(
    file: &ParsedFile<'d>,
    old: &[Token],
    new: &[Token],
) -> Option<Repeat<'d>> {
    let same_start = common_length(old.iter(), new.iter());
    let (old, new) = (&old[same_start..], &new[same_start..]);
    let same_end = common_length(old.iter().rev(), new.iter().rev());
    let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);

    let is_allowed = |token: &Token| {
        token.is_in_import
            || token.role == Role::Comment
            || (token.role == Role::Code && token.is_white_space())
    };
    // White space that ends the difference could indent the code after it.
    let indents_code = |tokens: &[Token]| {
        same_end > 0
            && tokens
                .last()
                .is_some_and(|it| it.role == Role::Code && !it.is_in_import && !it.bytes.ends_with(b"\n"))
    };
    if !old.iter().chain(new).all(is_allowed) || indents_code(old) || indents_code(new) {
        return None;
    }
    let text = |source: &Source<'d>, tokens: &[Token]| match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => slice(source.text, &(first.start..last.start + last.bytes.len() as u32)),
        _ => &[],
    };
    Some(Repeat::Replacement { old: text(&file.old, old), new: text(&file.new, new) })
}

fn common_length<'a, 'd: 'a>(
    one: impl Iterator<Item = &'a Token<'d>>,
    other: impl Iterator<Item = &'a Token<'d>>,
) -> usize {
    one.zip(other).take_while(|(one, other)| one.is_same_as(other)).count()
}

fn quoted(code: &[u8]) -> String {
    let line = naming::one_line(&escaped(code));
    let rest = if line.chars().count() > QUOTED_CHARS { "…" } else { "" };
    format!("`{}{rest}`", String::from_iter(line.chars().take(QUOTED_CHARS)))
}
