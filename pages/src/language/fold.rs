//! One spelling for the letters that writers take to be the same.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What folding does to capitals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Lower,
    /// For a regular expression, in which `\W` is not `\w`.
    Unchanged,
}

/// In lower case, with one spelling for each letter, apostrophe, hyphen and run of white space.
pub(super) fn fold(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        fold_letters(text, Case::Lower)
    };
    if lower.contains("  ") || memchr::memchr3(b'\n', b'\r', b'\t', lower.as_bytes()).is_some() {
        return lower.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    lower
}

/// Drops the marks that a script writes only at times, and keeps the accents that tell two words apart.
pub(super) fn fold_letters(text: &str, case: Case) -> String {
    let mut folded = Folded {
        letters: String::with_capacity(text.len()),
        base: ' ',
    };
    for letter in text.nfkd() {
        if case == Case::Lower {
            for lower in letter.to_lowercase() {
                folded.push(lower);
            }
        } else {
            folded.push(letter);
        }
    }
    folded.letters.nfc().collect()
}

struct Folded {
    letters: String,
    /// The last letter, on which the next mark would sit.
    base: char,
}

impl Folded {
    #[inline]
    fn push(&mut self, letter: char) {
        if is_optional(letter, self.base) {
            return;
        }
        if !is_combining_mark(letter) {
            self.base = letter;
        }
        match letter {
            'ß' => self.letters.push_str("ss"),
            'œ' => self.letters.push_str("oe"),
            _ => self.letters.push(usual_form(letter)),
        }
    }
}

/// Whether a word is the same with or without this character, which may be a mark on the letter `base`.
fn is_optional(character: char, base: char) -> bool {
    match character {
        // Soft hyphens, joiners, marks of direction, and the stroke that stretches an Arabic word.
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{640}' => true,
        '\u{300}'..='\u{36f}' => match base {
            // Greek drops its accents in capitals, and moves them as a word is inflected.
            '\u{370}'..='\u{3ff}' => true,
            // Russian writes `ё` as `е` at will.
            'е' | 'Е' if character == '\u{308}' => true,
            // On a Cyrillic vowel the acute only marks stress. The acute on a consonant makes a Macedonian letter.
            'а' | 'е' | 'и' | 'о' | 'у' | 'ы' | 'э' | 'ю' | 'я' => character == '\u{301}',
            // The dot that Turkish `İ` leaves in lower case.
            'i' => character == '\u{307}',
            _ => false,
        },
        // The vowel points of Hebrew and Arabic, and the hamza on an alef.
        '\u{591}'..='\u{5c7}' => is_combining_mark(character),
        '\u{653}'..='\u{655}' => base == 'ا',
        '\u{610}'..='\u{61a}' | '\u{64b}'..='\u{65f}' | '\u{670}' => true,
        _ => false,
    }
}

fn usual_form(letter: char) -> char {
    match letter {
        '’' | 'ʼ' | '׳' => '\'',
        '״' => '"',
        '‐' | '־' => '-',
        'ı' => 'i',
        // Romanian is written with a comma under its letters, or with a cedilla.
        '\u{326}' => '\u{327}',
        // The forms for the end of a word, which a stem loses when the word goes on.
        'ς' => 'σ',
        'ך' => 'כ',
        'ם' => 'מ',
        'ן' => 'נ',
        'ף' => 'פ',
        'ץ' => 'צ',
        // Arabic and Persian keyboards, and hurried typing, give either of these.
        'ٱ' => 'ا',
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        'ة' => 'ه',
        other => other,
    }
}

/// Chinese, Japanese, Thai, Lao, Khmer and Burmese put no space between words.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(
        letter,
        '\u{e00}'..='\u{eff}'
            | '\u{1000}'..='\u{109f}'
            | '\u{1780}'..='\u{17ff}'
            | '\u{3005}'..='\u{9fff}'
            | '\u{20000}'..='\u{3ffff}'
    )
}

/// Whether a new word begins between two characters. A letter after a digit begins one, and so does the reverse.
pub(super) fn is_word_start(before: char, first: char) -> bool {
    let is_letter =
        |character: char| (character.is_alphabetic() || is_combining_mark(character)) && !is_unspaced(character);
    let is_in_word = is_letter(before) && is_letter(first);
    let is_in_number = before.is_numeric() && first.is_numeric();
    !is_in_word && !is_in_number
}
