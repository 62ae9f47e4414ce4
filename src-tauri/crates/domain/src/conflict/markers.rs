//! The markers of one conflict: resolving them to a side, and finding leftover ones.
//!
//! A line of `=` can also be a heading's underline, so each check compares with the lines that the two sides already
//! had.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Resolution;
use crate::text::{LineRange, Text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Markers {
    /// 7, unless the `conflict-marker-size` attribute says otherwise.
    pub size: usize,
    /// The names after `<<<<<<<` and `>>>>>>>`.
    pub mine: String,
    pub target: String,
}

pub struct MarkedFile {
    pub markers: Markers,
    /// As the update left it.
    pub merged: Text,
    pub mine: Text,
    pub target: Text,
}

/// The lines of one set of markers.
struct Region {
    opening: u32,
    /// The `|||||||` of the diff3 style, or else the separator.
    end_of_mine: u32,
    separator: u32,
    closing: u32,
}

impl MarkedFile {
    /// Takes a side in each region, and keeps what merged cleanly. Edits made to `current` stay, unless
    /// they have damaged or removed the markers: then it starts from the file as the update left it.
    pub fn resolve(&self, current: &Text, resolution: Resolution) -> Vec<u8> {
        let resolved = self.take(current, resolution);
        let is_whole = !self.regions(current).is_empty() && self.leftover(&Text::new(&resolved)).is_none();
        if is_whole { resolved } else { self.take(&self.merged, resolution) }
    }

    /// The line number, from 1, of a leftover marker in `current`.
    pub fn leftover(&self, current: &Text) -> Option<u32> {
        let labelled = b"<|>".iter().find_map(|sign| {
            let own = self.lines_of(&self.mine, *sign).len() + self.lines_of(&self.target, *sign).len();
            let found = self.lines_of(current, *sign);
            found.first().copied().filter(|_| found.len() > own)
        });
        let surplus = || {
            let own = self.lines_of(&self.merged, b'=').len() - self.regions(&self.merged).len();
            let found = self.lines_of(current, b'=');
            let likeliest = found.iter().find(|line| !self.is_underline(current, **line)).or(found.first());
            likeliest.copied().filter(|_| found.len() > own)
        };
        let in_place = || self.separator_in_place(current, |above, below| above || below);
        labelled.or_else(in_place).or_else(surplus).map(|line| line + 1)
    }

    /// Whether the markers have come back after a resolution. A heading added since doesn't count.
    pub fn has_returned(&self, current: &Text) -> bool {
        let own = self.regions(&self.mine).len() + self.regions(&self.target).len();
        self.regions(current).len() > own
            || self.separator_in_place(current, |above, below| above && below).is_some()
    }

    fn take(&self, text: &Text, resolution: Resolution) -> Vec<u8> {
        let replacement = |region: Region| {
            let mine = text.slice(LineRange::new(region.opening + 1, region.end_of_mine));
            let target = text.slice(LineRange::new(region.separator + 1, region.closing));
            let (mut lines, last_side) = match resolution {
                Resolution::Mine | Resolution::AsItStands => (mine.to_vec(), &self.mine),
                Resolution::Target => (target.to_vec(), &self.target),
                Resolution::Both => ([mine, target].concat(), &self.target),
            };
            // git adds a line ending before a marker. Remove it if that side's file ended without one.
            if region.closing + 1 == text.line_count() && !last_side.bytes().ends_with(b"\n") {
                lines.truncate(without_ending(&lines).len());
            }
            (LineRange::new(region.opening, region.closing + 1), lines)
        };
        text.splice(text.all_lines(), &Vec::from_iter(self.regions(text).into_iter().map(replacement)))
    }

    fn regions(&self, text: &Text) -> Vec<Region> {
        let named = |sign, name: &str| {
            let mut lines = self.lines_of(text, sign);
            lines.retain(|line| text.line(*line)[self.markers.size..].trim_start().starts_with_str(name));
            lines
        };
        let closings = named(b'>', &self.markers.target);
        let bases = self.lines_of(text, b'|');
        let separators = self.lines_of(text, b'=');
        let mut regions = Vec::<Region>::new();
        for opening in named(b'<', &self.markers.mine) {
            let Some(&closing) = closings.iter().find(|line| **line > opening) else { break };
            if regions.last().is_some_and(|last| last.closing == closing) {
                continue;
            }
            let base = bases.iter().copied().find(|line| (opening..closing).contains(line));
            let inside = base.unwrap_or(opening)..closing;
            let candidates = separators.iter().copied().filter(|line| inside.contains(line));
            let fits = |separator: &u32| {
                let has = |side: &Text, lines| side.bytes().contains_str(without_ending(text.slice(lines)));
                has(&self.mine, LineRange::new(opening + 1, base.unwrap_or(*separator)))
                    && has(&self.target, LineRange::new(separator + 1, closing))
            };
            let no_underline = || candidates.clone().find(|line| !self.is_underline(text, *line));
            let found = candidates.clone().find(fits).or_else(no_underline).or(candidates.clone().next());
            if let Some(separator) = found {
                regions.push(Region { opening, end_of_mine: base.unwrap_or(separator), separator, closing });
            }
        }
        regions
    }

    /// Finds a line of `=` that still has a separator's neighbouring lines. `is_enough` is told whether the line above
    /// and the line below match.
    fn separator_in_place(&self, current: &Text, is_enough: fn(bool, bool) -> bool) -> Option<u32> {
        let regions = self.regions(&self.merged);
        self.lines_of(current, b'=').into_iter().filter(|line| !self.is_underline(current, *line)).find(
            |line| {
                regions.iter().any(|Region { separator, .. }| {
                    is_enough(
                        line_above(current, *line) == line_above(&self.merged, *separator),
                        current.line(line + 1) == self.merged.line(separator + 1),
                    )
                })
            },
        )
    }

    /// Whether either side has a line of `=` under the same line.
    fn is_underline(&self, text: &Text, line: u32) -> bool {
        [&self.mine, &self.target].into_iter().any(|side| {
            self.lines_of(side, b'=').into_iter().any(|own| line_above(side, own) == line_above(text, line))
        })
    }

    /// The lines that have the form of a marker made of `sign`.
    fn lines_of(&self, text: &Text, sign: u8) -> Vec<u32> {
        let is_marker = |line: &u32| {
            text.line(*line).split_at_checked(self.markers.size).is_some_and(|(run, rest)| {
                run.iter().all(|byte| *byte == sign)
                    && (rest.trim_ascii().is_empty() || (sign != b'=' && rest.starts_with(b" ")))
            })
        };
        text.all_lines().lines().filter(is_marker).collect()
    }
}

fn line_above(text: &Text, line: u32) -> &[u8] {
    text.slice(LineRange::new(line.saturating_sub(1), line))
}

fn without_ending(lines: &[u8]) -> &[u8] {
    lines.strip_suffix(b"\r\n").or(lines.strip_suffix(b"\n")).unwrap_or(lines)
}

#[cfg(test)]
mod tests {
    use super::Resolution::{Both, Mine, Target};
    use super::*;

    /// Each word is a line, and `<`, `|`, `=` and `>` are markers.
    fn text(words: &str) -> Text {
        let line = |word| match word {
            "<" => "<<<<<<< task\n".to_owned(),
            "|" => "||||||| base\n".to_owned(),
            "=" => "=======\n".to_owned(),
            ">" => ">>>>>>> main\n".to_owned(),
            word => format!("{word}\n"),
        };
        Text::new(String::from_iter(words.split(' ').map(line)).as_bytes())
    }

    fn file(mine: &str, target: &str, merged: &str) -> MarkedFile {
        let markers = Markers { size: 7, mine: "task".into(), target: "main".into() };
        MarkedFile { markers, merged: text(merged), mine: text(mine), target: text(target) }
    }

    #[test]
    fn taking_a_side_keeps_what_merged_cleanly_and_what_was_edited() {
        let file = file("a m b m2", "a t b t2 clean", "a < m = t > b < m2 | old = t2 > clean");
        for (current, resolution, expected) in [
            ("a < m = t > b < m2 | old = t2 > clean", Mine, "a m b m2 clean"),
            ("a < m = t > b < m2 | old = t2 > clean", Both, "a m t b m2 t2 clean"),
            ("a mixed b < m2 | old = t2 > clean", Target, "a mixed b t2 clean"),
            ("a m = t b < m2 | old = t2 > clean", Target, "a t b t2 clean"),
            ("rewritten", Mine, "a m b m2 clean"),
        ] {
            assert_eq!(file.resolve(&text(current), resolution), text(expected).bytes(), "{current}");
        }
    }

    #[test]
    fn an_underline_is_not_taken_for_the_separator() {
        let file = file("Install = m", "Upgrade = t", "< Install = m = Upgrade = t >");
        assert_eq!(file.resolve(&file.merged, Mine), file.mine.bytes());
        assert_eq!(file.resolve(&file.merged, Target), file.target.bytes());
        assert_eq!(file.leftover(&text("Install = m Upgrade = t")), None);
        assert_eq!(file.leftover(&text("Renamed = m")), None);
        assert_eq!(file.leftover(&text("Install = m =")), Some(4));
    }

    #[test]
    fn any_one_marker_is_a_leftover() {
        let file = file("a m", "a t", "a < m = t >");
        for (current, line) in [("a m = t", 3), ("a < m", 2), ("a t >", 3), ("x = y", 2), ("a m | t", 3)] {
            assert_eq!(file.leftover(&text(current)), Some(line), "{current}");
        }
        assert!(file.has_returned(&text("a m = t")));
        assert!(!file.has_returned(&text("Heading = a m")));
    }

    #[test]
    fn a_last_line_without_an_ending_gains_none() {
        let file = MarkedFile { mine: Text::new(b"a\nm"), ..file("", "a t", "a < m = t >") };
        assert_eq!(file.resolve(&file.merged, Mine), b"a\nm");
        assert_eq!(file.resolve(&file.merged, Both), b"a\nm\nt\n");
    }
}
