//! Cutting a block of text into sentences. `sentencex` does most of the work.

use super::detect::Language;
use super::ordinals::Ordinals;
use super::{citations, lists};

/// How much is read on each side of a full stop, to tell whether it ends a sentence.
const CONTEXT_BYTES: usize = 120;
/// `sentencex` takes quadratic time on a text with no spaces, so a text is given to it in pieces of about this length.
const PIECE_BYTES: usize = 2000;
/// How many stops are tried as the end of a piece.
const MAX_STOPS_TRIED: usize = 100;

/// The length of a text's first piece. It ends at an ideographic full stop that is surely between two sentences.
fn first_piece_length(text: &str) -> usize {
    let from = text.ceil_char_boundary(PIECE_BYTES);
    for (at, stop) in text[from..].match_indices('。').take(MAX_STOPS_TRIED) {
        let end = from + at + stop.len();
        if text[end..].starts_with(char::is_alphanumeric) {
            return end;
        }
    }
    text.len()
}

/// The text with a letter in the place of each full stop that ends no sentence, so that `sentencex` skips it.
fn without_inner_stops(text: &str, ordinals: &Ordinals) -> String {
    let mut masked = text.to_owned();
    for (at, _) in text.match_indices('.') {
        // A few words are enough, and a text with no spaces is then not read again for each of its stops.
        let before = &text[text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at];
        let after = &text[at + 1..text.floor_char_boundary(at + CONTEXT_BYTES)];
        if ordinals.has_stop(before, after) || citations::has_stop(before, after) {
            masked.replace_range(at..=at, "x");
        }
    }
    masked
}

/// Where the sentences end in a text that is no list. The last ends with the text.
fn sentence_ends(text: &str, language: Language, ordinals: &Ordinals) -> Vec<usize> {
    let masked = without_inner_stops(text, ordinals);
    let mut ends = Vec::new();
    let mut end = 0;
    let mut rest = masked.as_str();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(first_piece_length(rest));
        rest = after;
        for sentence in sentencex::segment(language.code(), piece) {
            if let Some(offset) = masked[end..].find(sentence) {
                end += offset + sentence.len();
                ends.push(end);
            }
        }
    }
    ends.pop();
    ends.push(text.len());
    ends
}

/// The sentences of one block of text, trimmed. In a list written in line, each item begins one, with its marker.
///
/// The stop of an ordinal (`der 17. Versuch`) or of a citation (`Lee et al. [2004]`, `Fig. 3`) ends no sentence.
///
/// ```
/// use linkweave_pages::{Language, sentences};
///
/// assert_eq!(sentences("Ask Dr. Lee. She knows.", Language::ENGLISH), ["Ask Dr. Lee.", "She knows."]);
/// ```
pub fn sentences(block: &str, language: Language) -> Vec<&str> {
    let ordinals = Ordinals::new(block, language.0);
    let mut markers = lists::markers(block, &ordinals);
    if markers.is_empty() {
        // A block that is no list is one item, with no marker.
        markers.push(0..0);
    }

    let mut sentences = Vec::new();
    for (at, marker) in markers.iter().enumerate() {
        let item_end = markers.get(at + 1).map_or(block.len(), |next| next.start);
        let item = block[marker.end..item_end].trim_start();
        let item_start = item_end - item.len();
        let mut start = marker.start;
        for end in sentence_ends(item, language, &ordinals) {
            sentences.push(block[start..item_start + end].trim());
            start = item_start + end;
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Whether a text ends with a full stop or the like, as a heading or a line of a footer does not.
pub(super) fn ends_as_a_sentence(text: &str) -> bool {
    text.ends_with(['.', '!', '?', '。', '؟', '।'])
}
