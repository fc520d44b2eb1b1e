//! Kinds of characters.

/// Whether a character beyond ASCII belongs to a word. Rust's `is_alphanumeric` alone would leave out the accents
/// and joiners that Hindi, Thai and Persian need, so this lists the blocks that hold punctuation and symbols.
pub(super) fn is_word_char(c: char) -> bool {
    match c {
        '\0'..='\u{bf}' | '×' | '÷' => false,
        // The commas and full stops of Armenian, Arabic, Devanagari, Tibetan, Burmese, Amharic and Khmer.
        '\u{589}' | '\u{60c}' | '\u{61b}' | '\u{61c}' | '\u{61f}' | '\u{6d4}' | '\u{964}' | '\u{965}' => false,
        '\u{f0d}' | '\u{104a}' | '\u{104b}' | '\u{1361}'..='\u{1368}' | '\u{1680}' | '\u{17d4}' => false,
        // The zero-width non-joiner.
        '\u{200c}' => true,
        // Spaces, quotes, direction marks, arrows and older emoji.
        '\u{2000}'..='\u{2bff}' | '\u{2e00}'..='\u{2e7f}' => false,
        // Chinese and Japanese punctuation, and full-width forms.
        '\u{3000}'..='\u{303f}' | '\u{fe00}'..='\u{fe6f}' | '\u{feff}'..='\u{ffff}' => c.is_alphanumeric(),
        // Private use, emoji and their tags.
        '\u{e000}'..='\u{f8ff}' | '\u{1f000}'..='\u{1ffff}' | '\u{e0000}'.. => false,
        _ => true,
    }
}

pub(super) fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
}

/// Whether a character of a word is in another alphabet than the Latin one.
pub(super) fn is_non_latin(c: char) -> bool {
    matches!(c, '\u{370}'..='\u{1dff}' | '\u{1f00}'..) && is_word_char(c)
}

/// Whether a character is in a script that puts no space before or after a URL: Thai, Lao, Tibetan, Burmese, Khmer,
/// Chinese, Japanese or Korean.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{faff}' | '\u{ff00}'..)
}

pub(super) fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{309f}')
}

/// Whether a character may be in one of the names that make up a host.
#[inline]
pub(super) fn is_label_char(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '-' || c == '_'
    } else {
        is_word_char(c)
    }
}
