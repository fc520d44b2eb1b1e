//! What a user types into a search, and the snippets that answer it.

use super::attached::spellings;
use super::sentences::ends_as_a_sentence;
use super::words::{Phrase, plain_words, start_of_word};

const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];
/// About how many signs a snippet has before its first hit, and in all.
const LEAD: usize = 60;
const SNIPPET: usize = 200;

/// A search. Any text is one.
///
/// A page must have all its words, in any case and with or without accents. Quotes make a phrase, a `*` ends a stem,
/// `OR` lets either neighbour do, and `-` or `NOT` before a word or a phrase leaves out the pages that have it.
///
/// ```
/// let query = linkweave_pages::Query::new(r#""dam removal" OR démolition fish* -beaver"#);
/// assert_eq!((query.required().len(), query.excluded().len()), (2, 1));
/// assert_eq!(query.hits_in("The Demolition helps fishers."), 2);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Query {
    required: Vec<Vec<Phrase>>,
    excluded: Vec<Phrase>,
}

/// A word or a quotation, as it was typed.
struct Piece<'a> {
    text: &'a str,
    is_quoted: bool,
    is_excluded: bool,
    is_stem: bool,
}

impl Query {
    /// A quote that is not closed runs to the end. Signs that mean nothing here only part words.
    pub fn new(text: &str) -> Self {
        let mut query = Self::default();
        let mut operator = "AND";
        let pieces = pieces(text);
        for (position, piece) in pieces.iter().enumerate() {
            let is_between = !query.required.is_empty() && position + 1 < pieces.len();
            if is_between && !piece.is_quoted && !piece.is_excluded && matches!(piece.text, "OR" | "AND" | "NOT") {
                operator = piece.text;
                continue;
            }
            let words = plain_words(piece.text);
            let phrases = spellings(words.trim_end())
                .into_iter()
                .filter_map(|text| Phrase::new(&text, piece.is_stem));
            let phrases: Vec<_> = phrases.collect();
            match query.required.last_mut() {
                _ if phrases.is_empty() => continue,
                _ if piece.is_excluded || operator == "NOT" => query.excluded.extend(phrases),
                Some(last) if operator == "OR" => last.extend(phrases),
                _ => query.required.push(phrases),
            }
            operator = "AND";
        }
        for choices in &mut query.required {
            choices.sort_unstable();
            choices.dedup();
        }
        query.required.sort_unstable();
        query.required.dedup();
        query
    }

    /// A page must have one phrase of each of these lists. With no list, no page is found.
    pub fn required(&self) -> &[Vec<Phrase>] {
        &self.required
    }

    /// A page must have none of these.
    pub fn excluded(&self) -> &[Phrase] {
        &self.excluded
    }

    /// How often a block of text has any of the required phrases.
    pub fn hits_in(&self, block: &str) -> usize {
        let words = plain_words(block);
        self.required
            .iter()
            .flatten()
            .map(|phrase| phrase.count_in(&words))
            .sum()
    }

    /// About 200 signs around a hit, from the first of the blocks that have the most of what is required.
    pub fn snippet<'t>(&self, blocks: impl IntoIterator<Item = &'t str>) -> Option<String> {
        let mut best = None;
        let mut best_worth = (0, false);
        for block in blocks {
            let words = plain_words(block);
            let first_start =
                |choices: &Vec<Phrase>| choices.iter().filter_map(|own| own.starts_in(&words).next()).min();
            let starts: Vec<_> = self.required.iter().filter_map(first_start).collect();
            // A sentence says more than a heading.
            let worth = (starts.len(), block.len() > LEAD || ends_as_a_sentence(block));
            if worth > best_worth
                && let Some(&start) = starts.iter().min()
            {
                best = Some((block, memchr::memchr_iter(b' ', &words.as_bytes()[..start]).count()));
                best_worth = worth;
            }
            if best_worth == (self.required.len(), true) {
                break;
            }
        }
        best.map(|(block, position)| cut_around(block, start_of_word(block, position)))
    }

    /// How a block begins, at the length of a snippet.
    pub fn opening(block: &str) -> String {
        cut_around(block, 0)
    }
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let unsigned = rest.strip_prefix('-');
        let start = unsigned.unwrap_or(rest);
        let quoted = start.strip_prefix(QUOTES);
        let (text, after) = match quoted {
            Some(quoted) => quoted.split_once(QUOTES).unwrap_or((quoted, "")),
            None => start.split_at(start.find(char::is_whitespace).unwrap_or(start.len())),
        };
        let is_stem = text.trim_end().ends_with('*') || after.starts_with('*');
        pieces.push(Piece {
            text,
            is_quoted: quoted.is_some(),
            is_excluded: unsigned.is_some(),
            is_stem,
        });
        rest = after.trim_start();
    }
    pieces
}

/// It is cut between words where it has spaces, and `…` stands for what is left out.
fn cut_around(block: &str, hit: usize) -> String {
    if block.chars().nth(SNIPPET).is_none() {
        return block.to_owned();
    }
    let mut start = block[..hit].char_indices().nth_back(LEAD).map_or(0, |(at, _)| at);
    if start > 0 {
        start += block[start..hit].find(' ').map_or(0, |space| space + 1);
    }
    let mut end = block[start..]
        .char_indices()
        .nth(SNIPPET)
        .map_or(block.len(), |(at, _)| start + at);
    if end < block.len() {
        let last_space = block[hit..end].rfind(' ').filter(|&space| space > LEAD);
        end = last_space.map_or(end, |space| hit + space);
    }
    let before = if start > 0 { "…" } else { "" };
    let after = if end < block.len() { "…" } else { "" };
    [before, &block[start..end], after].concat()
}
