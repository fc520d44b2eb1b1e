//! Languages, and sentences in them.

use std::str::FromStr;

use whatlang::Lang;

use super::ordinals::Ordinals;
use super::{citations, lists};
use crate::Error;

/// Enough to tell a language, and quick.
const SAMPLE_BYTES: usize = 2000;
/// How much is read on each side of a full stop, to tell whether it ends a sentence.
const CONTEXT_BYTES: usize = 120;

/// The two-letter codes of the languages that can be told, each before its three-letter one.
const CODES: &str = "af afr ak aka am amh ar ara az aze be bel bg bul bn ben ca cat cs ces cy cym da dan de deu el ell \
    en eng eo epo es spa et est fa pes fi fin fr fra gu guj he heb hi hin hr hrv hu hun hy hye id ind it ita ja jpn \
    jv jav ka kat km khm kn kan ko kor la lat lt lit lv lav mk mkd ml mal mr mar my mya nb nob ne nep nl nld no nob \
    or ori pa pan pl pol pt por ro ron ru rus si sin sk slk sl slv sn sna sr srp sv swe ta tam te tel th tha tk tuk \
    tl tgl tr tur uk ukr ur urd uz uzb vi vie yi yid zh cmn zu zul";

/// A language. It is read from a code of two or three letters, or from its English name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Language(Lang);

impl Language {
    /// English.
    pub const ENGLISH: Self = Self(Lang::Eng);

    /// The language of a page's blocks of text, if it can be told. The longest blocks decide, as menus mislead.
    pub fn of(blocks: &[impl AsRef<str>]) -> Option<Self> {
        let mut longest: Vec<_> = blocks.iter().map(AsRef::as_ref).collect();
        longest.sort_by_key(|block| std::cmp::Reverse(block.len()));
        let mut sample = String::new();
        for block in longest {
            sample += &block[..block.floor_char_boundary(SAMPLE_BYTES.saturating_sub(sample.len()))];
            sample.extend((sample.len() < SAMPLE_BYTES).then_some(' '));
        }
        whatlang::detect(&sample)
            .filter(|found| found.confidence() > 0.5)
            .map(|found| Self(found.lang()))
    }

    /// Its two-letter code.
    pub fn code(self) -> &'static str {
        codes()
            .find(|&(_, long)| long == self.0.code())
            .map_or(self.0.code(), |(short, _)| short)
    }
}

fn codes() -> impl Iterator<Item = (&'static str, &'static str)> {
    CODES.split(' ').step_by(2).zip(CODES.split(' ').skip(1).step_by(2))
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let code = codes()
            .find(|&(short, _)| short == name)
            .map_or(name.as_str(), |(_, long)| long);
        let by_name = || {
            Lang::all()
                .iter()
                .copied()
                .find(|lang| lang.eng_name().eq_ignore_ascii_case(&name))
        };
        let unknown = || {
            Error::BadOption(format!(
                "{text:?} is not a language that can be told; try a code such as en"
            ))
        };
        Lang::from_code(code).or_else(by_name).map(Self).ok_or_else(unknown)
    }
}

/// The library takes time in the square of a text that has no spaces, so a long one is cut between sentences.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let from = text.ceil_char_boundary(SAMPLE_BYTES);
        let ends = text[from..]
            .match_indices('。')
            .map(|(at, stop)| from + at + stop.len());
        let end = ends
            .take(100)
            .find(|&end| text[end..].starts_with(char::is_alphanumeric))
            .unwrap_or(text.len());
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}

/// The text with a letter in the place of each full stop that ends no sentence, so that the library passes over it.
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
    for piece in pieces(&masked) {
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
