//! Accents that French, Spanish, Italian and Portuguese writers leave off their capitals.

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// A term that has such an accent.
#[derive(Debug, Clone)]
pub(super) struct Accented {
    term: String,
    /// Finds it with a bare capital for any of its accented letters.
    pattern: Regex,
}

impl Accented {
    /// The term must be folded. The result is `None` if it has no such accent.
    pub fn new(term: &str) -> Option<Self> {
        let mut pattern = String::new();
        let mut has_accent = false;
        for letter in term.chars() {
            let any_case = format!("(?i:{})", regex::escape(letter.encode_utf8(&mut [0; 4])));
            match bare_letter(letter) {
                Some(bare) => {
                    pattern += &format!("(?:{any_case}|{})", bare.to_ascii_uppercase());
                    has_accent = true;
                }
                None if letter == '\'' => pattern += "['’ʼ]",
                None => pattern += &any_case,
            }
        }
        if !has_accent {
            return None;
        }
        Some(Self {
            term: term.to_owned(),
            pattern: Regex::new(&pattern).ok()?,
        })
    }

    /// The text with the term's accents put back, if it has the term in any spelling.
    pub fn restored_in(&self, text: &str) -> Option<String> {
        if !self.pattern.is_match(text) {
            return None;
        }
        Some(self.pattern.replace_all(text, regex::NoExpand(&self.term)).into_owned())
    }
}

/// The letter without its grave, acute, circumflex or cedilla. A tilde or an umlaut stays on a capital.
fn bare_letter(letter: char) -> Option<char> {
    match letter.nfd().collect::<Vec<_>>()[..] {
        [vowel @ ('a' | 'e' | 'i' | 'o' | 'u'), '\u{300}'..='\u{302}'] => Some(vowel),
        ['c', '\u{327}'] => Some('c'),
        _ => None,
    }
}
