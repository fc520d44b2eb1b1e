//! Lists written inside a block of text, as in `1. First 2. Second`.

use std::ops::Range;

use super::citations;
use super::ordinals::Ordinals;

const BULLETS: [char; 8] = ['•', '⁃', '◦', '‣', '▪', '-', '–', '*'];
/// After one of these, a number refers to an item and does not begin one.
#[rustfmt::skip]
const REFERRING_WORDS: &[&str] = &[
    "and", "article", "chapter", "clause", "in", "no.", "or", "page", "paragraph", "part", "point", "rule", "section",
    "see", "step", "to",
];

/// What begins an item, such as `2.` or `(b)`. The markers of one list differ only in their numbers.
#[derive(PartialEq)]
struct Marker<'t> {
    is_letter: bool,
    number: u32,
    before: &'t str,
    after: &'t str,
}

impl<'t> Marker<'t> {
    fn read(word: &'t str) -> Option<Self> {
        let rest = word.trim_start_matches(BULLETS).trim_start_matches('(');
        let name = rest.trim_end_matches(['.', ')']);
        let number = match name.as_bytes() {
            [letter @ b'a'..=b'z'] => u32::from(*letter),
            [b'0'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] => name.parse().ok()?,
            _ => return None,
        };
        let before = &word[..word.len() - rest.len()];
        let after = &rest[name.len()..];
        matches!(after, "." | ")" | ".)").then_some(Self {
            is_letter: name.starts_with(char::is_alphabetic),
            number,
            before,
            after,
        })
    }
}

fn is_referring_word(word: &str) -> bool {
    REFERRING_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
        || word.strip_suffix('.').is_some_and(citations::is_label)
}

/// If a block begins with a marker, where that one and the next ones of its list are. Each range includes any bullet
/// before the marker.
pub(super) fn markers(block: &str, ordinals: &Ordinals) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut expected = None;
    let mut previous = "";
    let mut start = 0;
    for word in block.split(' ') {
        let end = start + word.len();
        let follows_bullet = previous.chars().count() == 1 && previous.starts_with(BULLETS);
        let item_start = if follows_bullet {
            start - previous.len() - 1
        } else {
            start
        };
        let is_in_sentence = || {
            let is_ordinal = word.ends_with('.') && ordinals.is_certain(&block[..end - 1], &block[end..]);
            // No item is empty, so `1. 2. 2024` is a date.
            let follows_marker = found.last().is_some_and(|last| last.end + 1 == start);
            is_ordinal || is_referring_word(previous) || follows_marker
        };

        if let Some(marker) = Marker::read(word)
            && (item_start == 0 || (expected.as_ref() == Some(&marker) && !is_in_sentence()))
        {
            found.push(item_start..end);
            expected = Some(Marker {
                number: marker.number + 1,
                ..marker
            });
        } else if expected.is_none() && start > 0 {
            // The block does not begin with a marker, even after a bullet.
            break;
        }
        previous = word;
        start = end + 1;
    }
    found
}
