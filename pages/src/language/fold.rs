//! One spelling for the letters that writers take to be the same.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// In lower case, with one spelling for each letter, apostrophe, hyphen and run of white space.
pub(super) fn fold(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        fold_letters(text, true)
    };
    if lower.contains("  ") || memchr::memchr3(b'\n', b'\r', b'\t', lower.as_bytes()).is_some() {
        return lower.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    lower
}

/// Drops the marks that a script writes only at times, and keeps the accents that tell two words apart.
pub(super) fn fold_letters(text: &str, to_lower_case: bool) -> String {
    let mut letters = String::with_capacity(text.len());
    let mut base = ' ';
    let mut add = |letter: char| {
        if is_optional(letter, base) {
            return;
        }
        if !is_combining_mark(letter) {
            base = letter;
        }
        match letter {
            'ß' => letters.push_str("ss"),
            'œ' => letters.push_str("oe"),
            _ => letters.push(usual_form(letter)),
        }
    };
    for letter in text.nfkd() {
        if to_lower_case {
            for lower in letter.to_lowercase() {
                add(lower);
            }
        } else {
            add(letter);
        }
    }
    letters.nfc().collect()
}

/// Whether a sign, which may be a mark on the letter `base`, makes no other word.
fn is_optional(sign: char, base: char) -> bool {
    match sign {
        // Soft hyphens, joiners, marks of direction, and the stroke that stretches an Arabic word.
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{640}' => true,
        '\u{300}'..='\u{36f}' => match base {
            // Greek drops its accents in capitals, and moves them as a word is inflected.
            '\u{370}'..='\u{3ff}' => true,
            'е' | 'Е' if sign == '\u{308}' => true,
            // Of stress. The acute on a consonant makes a Macedonian letter.
            'а' | 'е' | 'и' | 'о' | 'у' | 'ы' | 'э' | 'ю' | 'я' => sign == '\u{301}',
            'i' => sign == '\u{307}',
            _ => false,
        },
        // The vowel points of Hebrew and Arabic, and the hamza on an alef.
        '\u{591}'..='\u{5c7}' => is_combining_mark(sign),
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

/// Whether a new word begins between two signs. A letter after a digit begins one, and so does the reverse.
pub(super) fn is_word_start(before: char, first: char) -> bool {
    let is_letter = |sign: char| (sign.is_alphabetic() || is_combining_mark(sign)) && !is_unspaced(sign);
    let is_in_word = is_letter(before) && is_letter(first);
    let is_in_number = before.is_numeric() && first.is_numeric();
    !is_in_word && !is_in_number
}
