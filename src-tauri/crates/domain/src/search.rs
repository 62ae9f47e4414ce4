//! Matching words in any script, whatever their case and accents.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// Leaves out the marks that are letters in their own right, such as Devanagari's vowel signs.
static ACCENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\p{Diacritic}&&\p{Mn}]").expect("a valid pattern"));

/// The words of a search, all of which a text must have.
pub struct Words(Vec<String>);

impl Words {
    pub fn new(search: &str) -> Self {
        Self(fold(search).split_whitespace().map(str::to_owned).collect())
    }

    pub fn are_all_in(&self, text: &str) -> bool {
        let text = fold(text);
        self.0.iter().all(|word| text.contains(word))
    }

    /// The byte offset in `text` at which the first of the words begins.
    pub fn first_in(&self, text: &str) -> Option<usize> {
        let folded = fold(text);
        let found = self.0.iter().filter_map(|word| folded.find(word)).min()?;
        // Folding changes the lengths of characters, so they are folded again one by one.
        let mut folded_length = 0;
        text.char_indices().find_map(|(offset, character)| {
            folded_length += fold(character.encode_utf8(&mut [0; 4])).len();
            (folded_length > found).then_some(offset)
        })
    }
}

/// Plain text to find in a diff. Case counts only if it has a capital, as in `ui/src/features/diff/model/search.ts`.
pub struct Phrase {
    wanted: String,
    normalise: fn(&str) -> String,
}

impl Phrase {
    /// `None` if nothing is left to find.
    pub fn new(search: &str) -> Option<Self> {
        let normalise = if search == search.to_lowercase() { fold } else { without_accents };
        let wanted = normalise(search);
        (!wanted.is_empty()).then_some(Self { wanted, normalise })
    }

    pub fn count_in(&self, text: &str) -> usize {
        (self.normalise)(text).matches(&self.wanted).count()
    }
}

fn without_accents(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    ACCENT.replace_all(&String::from_iter(text.nfkd().map(without_stroke)), "").into_owned()
}

/// `ui/src/lib/fold.ts` does the same for what the UI matches by itself.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Going through upper case turns ß into ss, and a final ς into σ.
    let letters = text.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    ACCENT.replace_all(&String::from_iter(letters.map(without_stroke)), "").into_owned()
}

/// Unicode has no decomposition for these.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'Ø' => 'O',
        'Ł' => 'L',
        'Đ' => 'D',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_accents_make_no_difference() {
        for (search, text) in [
            ("cafe", "Le CAFÉ"),
            ("café", "cafe\u{301}"),
            ("ошибка", "ОШИБКА"),
            ("οδος", "ΟΔΌΣ"),
            ("strasse", "Straße"),
            ("istanbul", "İstanbul"),
            ("lodz", "Łódź"),
            ("tieng viet", "Tiếng Việt"),
            ("שלום", "שָׁלוֹם"),
            ("api", "ＡＰＩ"),
        ] {
            assert!(Words::new(search).are_all_in(text), "{search} in {text}");
            assert!(Words::new(text).are_all_in(&format!("le {search}")), "{text} in {search}");
        }
        assert!(!Words::new("कल").are_all_in("काल"));
    }

    #[test]
    fn a_match_is_placed_in_the_text_as_it_was_written() {
        let text = "Größe für ÉTÉ";
        assert_eq!(&text[Words::new("ete").first_in(text).unwrap()..], "ÉTÉ");
    }
}
