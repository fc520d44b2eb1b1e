//! What a user types into a search, and the snippets that answer it.

use super::attached::spellings;
use super::sentences::ends_as_a_sentence;
use super::tokens::{Operator, Token, Tokens};
use super::words::{Phrase, plain_words, start_of_word};

/// About how many characters a snippet has before its first hit.
const LEAD_LENGTH: usize = 60;
/// About how many it has in all.
const SNIPPET_LENGTH: usize = 200;

/// What a user searches for.
///
/// A page must have all the query's words, in any case and with or without accents.
///
/// | Written | Meaning |
/// |---|---|
/// | `"dam removal"` | these words, in this order |
/// | `fish*` | any word that begins with `fish` |
/// | `dam OR weir` | either word |
/// | `-beaver`, `NOT beaver` | no page that has this word or phrase |
/// | `NOT (beaver OR otter)` | no page that has any of these |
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
    is_unsupported: bool,
    word_like_operator: Option<String>,
}

impl Token<'_> {
    /// One phrase for each way to spell it. There is none if it has no word.
    fn phrases(&self) -> Vec<Phrase> {
        let spellings = spellings(plain_words(self.text).trim_end());
        let phrases = spellings.iter().filter_map(|text| Phrase::new(text));
        if self.is_stem {
            phrases.map(Phrase::into_stem).collect()
        } else {
            phrases.collect()
        }
    }
}

impl Query {
    /// Reads a query. A quote that is not closed runs to the end.
    /// Punctuation with no meaning here only separates words.
    pub fn new(text: &str) -> Self {
        let Tokens {
            tokens,
            has_unsupported_group,
        } = Tokens::of(text);
        let mut query = Self {
            is_unsupported: has_unsupported_group,
            ..Self::default()
        };
        let mut operator = Operator::And;
        let mut follows_excluded = false;
        for (position, token) in tokens.iter().enumerate() {
            // At the end of a query, an operator is a word like any other. So are `AND` and `OR` at its start.
            let is_last = position + 1 == tokens.len();
            if let Some(next) = token.as_operator()
                && !is_last
                && (position > 0 || next == Operator::Not)
            {
                // Of two operators in a row, only `AND NOT` has a clear meaning.
                query.is_unsupported |= operator != Operator::And;
                operator = next;
                continue;
            }
            if position > 0 && !is_last && token.is_operator_in_small_letters() {
                query.word_like_operator.get_or_insert_with(|| token.text.to_owned());
            }
            let phrases = token.phrases();
            if phrases.is_empty() {
                continue;
            }

            let is_excluded = token.is_excluded || operator == Operator::Not;
            query.is_unsupported |= operator == Operator::Or && (is_excluded || follows_excluded);
            query.is_unsupported |= operator == Operator::Not && token.is_excluded;
            if is_excluded {
                query.excluded.extend(phrases);
            } else if operator == Operator::Or
                && let Some(choices) = query.required.last_mut()
            {
                choices.extend(phrases);
            } else {
                query.required.push(phrases);
            }
            operator = Operator::And;
            follows_excluded = is_excluded;
        }

        for choices in &mut query.required {
            choices.sort_unstable();
            choices.dedup();
        }
        query.required.sort_unstable();
        query.required.dedup();
        query
    }

    /// Whether the text means something that a query cannot hold. A search should then refuse it.
    ///
    /// That is so if `OR` has an excluded word beside it, as in `a NOT b OR c`, and if two operators meet, as in
    /// `a NOT -b`. It is also so for parentheses such as those in `(a b) OR c` and `NOT (a b)`.
    pub fn is_unsupported(&self) -> bool {
        self.is_unsupported
    }

    /// The first `and`, `or` or `not` that stands between other words, outside quotes. In small letters it is a word
    /// to search for, which the user may not have meant.
    pub fn word_like_operator(&self) -> Option<&str> {
        self.word_like_operator.as_deref()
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

    /// About 200 characters around a hit.
    /// They come from the first of the blocks that have the most of what is required.
    pub fn snippet<'t>(&self, blocks: impl IntoIterator<Item = &'t str>) -> Option<String> {
        let mut best = None;
        let mut best_rank = (0, false);
        for block in blocks {
            let words = plain_words(block);
            let first_start =
                |choices: &Vec<Phrase>| choices.iter().filter_map(|own| own.starts_in(&words).next()).min();
            let starts: Vec<_> = self.required.iter().filter_map(first_start).collect();
            // Of two blocks with as many hits, a sentence ranks above a heading.
            let rank = (starts.len(), block.len() > LEAD_LENGTH || ends_as_a_sentence(block));
            if rank > best_rank
                && let Some(&start) = starts.iter().min()
            {
                let words_before = memchr::memchr_iter(b' ', &words.as_bytes()[..start]).count();
                best = Some((block, words_before));
                best_rank = rank;
            }
            if best_rank == (self.required.len(), true) {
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

/// The part of a block around the byte `hit`. It is cut between words if the text has spaces, and `…` marks each cut.
fn cut_around(block: &str, hit: usize) -> String {
    if block.chars().nth(SNIPPET_LENGTH).is_none() {
        return block.to_owned();
    }
    let mut start = block[..hit]
        .char_indices()
        .nth_back(LEAD_LENGTH)
        .map_or(0, |(at, _)| at);
    if start > 0 {
        start += block[start..hit].find(' ').map_or(0, |space| space + 1);
    }

    let mut end = block[start..]
        .char_indices()
        .nth(SNIPPET_LENGTH)
        .map_or(block.len(), |(at, _)| start + at);
    if end < block.len() {
        let last_space = block[hit..end].rfind(' ').filter(|&space| space > LEAD_LENGTH);
        end = last_space.map_or(end, |space| hit + space);
    }

    let before = if start > 0 { "…" } else { "" };
    let after = if end < block.len() { "…" } else { "" };
    [before, &block[start..end], after].concat()
}
