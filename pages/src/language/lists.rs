//! Lists written inside a block of text, as in `1. First 2. Second`.

use std::ops::Range;

use super::citations;
use super::ordinals::Ordinals;

const BULLETS: [char; 8] = ['•', '⁃', '◦', '‣', '▪', '-', '–', '*'];
/// After one of these, a number refers to an item and does not begin one.
const REFERRING_WORDS: &[&str] = &[
    "and",
    "article",
    "chapter",
    "clause",
    "in",
    "no.",
    "or",
    "page",
    "paragraph",
    "part",
    "point",
    "rule",
    "section",
    "see",
    "step",
    "to",
];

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
        let (before, after) = (&word[..word.len() - rest.len()], &rest[name.len()..]);
        matches!(after, "." | ")" | ".)").then_some(Self {
            is_letter: name.starts_with(char::is_alphabetic),
            number,
            before,
            after,
        })
    }
}

fn refers(word: &str) -> bool {
    REFERRING_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
        || word.strip_suffix('.').is_some_and(citations::is_label)
}

/// If a block begins with a marker, where it and the next ones of its series are, each with any bullet before it.
pub(super) fn markers(block: &str, ordinals: &Ordinals) -> Vec<Range<usize>> {
    let (mut found, mut expected, mut start, mut previous) = (Vec::new(), None::<Marker<'_>>, 0, "");
    for word in block.split(' ') {
        let follows_bullet = previous.chars().count() == 1 && previous.starts_with(BULLETS);
        let from = if follows_bullet {
            start - previous.len() - 1
        } else {
            start
        };
        let is_in_sentence = || {
            let stop = start + word.len() - 1;
            let is_ordinal = word.ends_with('.') && ordinals.is_plain(&block[..stop], &block[stop + 1..]);
            // No item is empty, so `1. 2. 2024` is a date.
            is_ordinal || refers(previous) || found.last().is_some_and(|last: &Range<usize>| last.end + 1 == start)
        };
        match (Marker::read(word), &expected) {
            (Some(marker), _) if from == 0 || (expected.as_ref() == Some(&marker) && !is_in_sentence()) => {
                found.push(from..start + word.len());
                expected = Some(Marker {
                    number: marker.number + 1,
                    ..marker
                });
            }
            (_, None) if start > 0 => break,
            _ => {}
        }
        (start, previous) = (start + word.len() + 1, word);
    }
    found
}
