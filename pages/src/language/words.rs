//! Text as the words that a search sees.

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::fold::{fold, is_unspaced, is_word_start};

/// A text's words in lower case and with no accent, each with one space after it.
///
/// In Korean, and in scripts that put no space between words, each character is a word.
///
/// ```
/// assert_eq!(linkweave_pages::plain_words("L'ÉTÉ 2024, 大坝!"), "l ete 2024 大 坝 ");
/// ```
pub fn plain_words(text: &str) -> String {
    if text.is_ascii() {
        return plain_ascii(text);
    }
    let mut words = String::with_capacity(text.len() + 1);
    // Most text has only a character beyond ASCII here and there, and folding is slow.
    for piece in text.split(' ') {
        if piece.is_ascii() {
            add_words(piece, &mut words);
        } else {
            add_words(&fold(piece), &mut words);
        }
    }
    words
}

fn plain_ascii(text: &str) -> String {
    let mut words = vec![0; text.len() + 1];
    let mut length = 0;
    let mut is_in_word = false;
    // Where a word ends cannot be predicted, so this avoids a branch on it. Each byte is written, but the length grows
    // only for a letter or for the first space after one. Setting bit 0x20 gives lower case, and leaves a digit as it
    // is.
    for byte in text.bytes().chain([b' ']) {
        let is_letter = byte.is_ascii_alphanumeric();
        words[length] = if is_letter { byte | 0x20 } else { b' ' };
        length += usize::from(is_letter | is_in_word);
        is_in_word = is_letter;
    }
    words.truncate(length);
    String::from_utf8(words).unwrap_or_default()
}

fn add_words(folded: &str, words: &mut String) {
    for character in folded.chars() {
        if character.is_ascii_alphanumeric() {
            words.push(character.to_ascii_lowercase());
        } else if character.is_ascii() || !(character.is_alphanumeric() || is_combining_mark(character)) {
            end_word(words);
        } else if stands_alone(character) {
            end_word(words);
            words.push(character);
            end_word(words);
        } else {
            add_without_accent(character, words);
        }
    }
    end_word(words);
}

fn end_word(words: &mut String) {
    if !words.is_empty() && !words.ends_with(' ') {
        words.push(' ');
    }
}

/// Whether a character is a word by itself.
/// Korean has spaces, but its syllables count too, as it joins particles to words.
fn stands_alone(character: char) -> bool {
    is_unspaced(character) || matches!(character, '\u{ac00}'..='\u{d7a3}')
}

fn add_without_accent(letter: char, words: &mut String) {
    match letter {
        'æ' => words.push_str("ae"),
        'ø' => words.push('o'),
        'đ' => words.push('d'),
        'ħ' => words.push('h'),
        'ł' => words.push('l'),
        // Only in the Latin script is a letter with a mark the same letter.
        '\u{c0}'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' => decompose_canonical(letter, |part| {
            if !is_combining_mark(part) {
                words.push(part);
            }
        }),
        // Selectors of variants, as after an emoji.
        '\u{fe00}'..='\u{fe0f}' => {}
        _ => words.push(letter),
    }
}

/// The endings of some [plain words](plain_words) at which a [term](crate::Terms) may begin too, such as `19` in
/// `covid19`. Each has one space after it.
pub fn word_endings(words: &str) -> String {
    /// A word that changes between letters and digits more often is a code, whose endings would take too much room.
    const MOST_ENDINGS: usize = 8;
    let mut endings = String::new();
    if words.is_ascii() && !mixes_digits_and_letters(words.as_bytes()) {
        return endings;
    }
    for word in words.split(' ').filter(|word| word.contains(char::is_numeric)) {
        let pairs = word.chars().zip(word.char_indices().skip(1));
        let starts = pairs.filter(|&(before, (_, first))| is_word_start(before, first));
        for (_, (start, _)) in starts.take(MOST_ENDINGS) {
            endings.push_str(&word[start..]);
            endings.push(' ');
        }
    }
    endings
}

fn mixes_digits_and_letters(words: &[u8]) -> bool {
    let mut is_mixed = false;
    // With no early exit, the compiler checks many bytes at once.
    for (&byte, &next) in words.iter().zip(words.get(1..).unwrap_or_default()) {
        is_mixed |= (byte != b' ') & (next != b' ') & (byte.is_ascii_digit() != next.is_ascii_digit());
    }
    is_mixed
}

/// Where in a text the plain word with this position begins, or a little before that.
pub(super) fn start_of_word(text: &str, position: usize) -> usize {
    /// Each count has a fixed cost, so most of the way is gone in strides of about this many bytes.
    const STRIDE: usize = 256;
    let mut start = 0;
    let mut words_left = position;
    while let Some(beyond) = text.as_bytes().get(start + STRIDE..)
        && let Some(to_space) = memchr::memchr(b' ', beyond)
    {
        let end = start + STRIDE + to_space;
        let words = count_words(&text[start..end]);
        if words > words_left {
            break;
        }
        start = end;
        words_left -= words;
    }

    for piece in text[start..].split_inclusive(|character| character == ' ' || stands_alone(character)) {
        let words = count_words(piece);
        if words > words_left {
            break;
        }
        start += piece.len();
        words_left -= words;
    }
    start
}

fn count_words(text: &str) -> usize {
    memchr::memchr_iter(b' ', plain_words(text).as_bytes()).count()
}

/// Some words in a row, in the form in which an index of [plain words](plain_words) is searched for them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Phrase {
    /// The words, with one space between two and none around them. It is never empty.
    words: String,
    is_stem: bool,
}

impl Phrase {
    /// The phrase of a text's plain words, if it has any.
    pub(super) fn new(text: &str) -> Option<Self> {
        let words = plain_words(text).trim_end().to_owned();
        if words.is_empty() {
            None
        } else {
            Some(Self { words, is_stem: false })
        }
    }

    /// The same phrase, with its last word as a stem.
    pub(super) fn into_stem(self) -> Self {
        Self { is_stem: true, ..self }
    }

    /// The words, with one space between two.
    pub fn words(&self) -> &str {
        &self.words
    }

    /// Whether the last word also matches longer words that begin with it.
    pub fn is_stem(&self) -> bool {
        self.is_stem
    }

    /// How often some [plain words](plain_words) have it.
    pub fn count_in(&self, words: &str) -> usize {
        self.starts_in(words).count()
    }

    /// Where it begins in some plain words.
    pub(super) fn starts_in<'a>(&'a self, words: &'a str) -> impl Iterator<Item = usize> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let start = from + memchr::memmem::find(words.as_bytes().get(from..)?, self.words.as_bytes())?;
                from = start + 1;
                let begins_word = start == 0 || words.as_bytes()[start - 1] == b' ';
                if begins_word && (self.is_stem || words.as_bytes().get(start + self.words.len()) == Some(&b' ')) {
                    return Some(start);
                }
            }
        })
    }
}
