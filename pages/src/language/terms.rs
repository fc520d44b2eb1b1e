//! Finding terms in text, and the passages around them.

use std::ops::Range;

use aho_corasick::{AhoCorasick, Match};
use regex::{Regex, RegexBuilder};

use super::attached::spellings;
use super::capitals::Accented;
use super::detect::Language;
use super::fold::{Case, fold, fold_letters, is_word_start};
use super::sentences::sentences;
use super::words::Phrase;
use crate::Error;

/// The word "copyright" before `©` or a year, or just after `©`. It is an exception to all terms.
const COPYRIGHT_NOTICE: &str = r"copyright[^\w.]*(©|\(c\)|(c[^\w.]+)?(19|20)[0-9]{2}([^0-9]|$))|©[\s0-9,–-]*copyright";

/// Stems or phrases, each of which matches at the start of a word, in any case.
///
/// They match as each script is written: after the articles and prepositions that Arabic and Hebrew attach, with or
/// without vowel points and Greek accents, and in capitals that have lost their accents.
///
/// ```
/// let terms = linkweave_pages::Terms::new(["hate", "copyright"], &[])?;
/// assert_eq!(terms.found_in("Hateful, whatever. Copyright © 2023"), [0]);
/// # Ok::<(), linkweave_pages::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Terms {
    terms: Vec<String>,
    /// Every spelling of every term, with that term's position.
    spellings: Vec<(String, usize)>,
    finder: AhoCorasick,
    accented: Vec<(Accented, usize)>,
    exceptions: Vec<Regex>,
}

/// Some sentences in a row, and the terms in them.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The positions of its sentences, in the list that was searched.
    pub sentences: Range<usize>,
    /// The positions of its terms in [`Terms::list`], in order.
    pub terms: Vec<usize>,
}

/// A passage of a page, with its text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt<'a> {
    /// Its sentences.
    pub sentences: Vec<&'a str>,
    /// The terms in it, as they were written.
    pub terms: Vec<&'a str>,
}

impl Terms {
    /// Prepares to search for some terms. Empty terms and repeats are dropped.
    ///
    /// `exceptions` are regular expressions. A term that starts inside a match of one of them is not a hit. Neither is
    /// a term in a copyright notice.
    ///
    /// # Errors
    ///
    /// [`Error::BadException`] if an exception is not a valid regular expression, and [`Error::TooManyTerms`] if the
    /// terms are too large to search for at once.
    pub fn new(terms: impl IntoIterator<Item: AsRef<str>>, exceptions: &[String]) -> Result<Self, Error> {
        let mut written = Vec::new();
        let mut known = hashbrown::HashSet::new();
        let mut all_spellings = Vec::new();
        let mut accented = Vec::new();
        for term in terms {
            let term = term.as_ref().replace(char::is_control, " ");
            let term = term.trim_matches(|c: char| c.is_whitespace() || "*\"“”«»".contains(c));
            let folded = fold(term);
            if folded.is_empty() || !known.insert(folded.clone()) {
                continue;
            }
            let position = written.len();
            written.push(term.to_owned());
            for spelling in spellings(&folded) {
                all_spellings.push((spelling, position));
            }
            if let Some(own) = Accented::new(&folded) {
                accented.push((own, position));
            }
        }

        let finder = AhoCorasick::new(all_spellings.iter().map(|(spelling, _)| spelling))
            .map_err(|error| Error::TooManyTerms { cause: error.into() })?;
        let patterns = exceptions.iter().map(String::as_str).chain([COPYRIGHT_NOTICE]);
        let exceptions = patterns.map(compile_exception).collect::<Result<_, _>>()?;
        Ok(Self {
            terms: written,
            spellings: all_spellings,
            finder,
            accented,
            exceptions,
        })
    }

    /// The distinct terms, as they were written.
    pub fn list(&self) -> &[String] {
        &self.terms
    }

    /// The phrases to look up in an index of words, to find every text that may have a term.
    ///
    /// Such a text has one of these among its [plain words](crate::plain_words), or has the phrase's first word among
    /// their [endings](crate::word_endings). The result is `None` if some term has no word, as `©` has none.
    pub fn phrases(&self) -> Option<Vec<Phrase>> {
        self.spellings
            .iter()
            .map(|(spelling, _)| Phrase::new(spelling).map(Phrase::into_stem))
            .collect()
    }

    /// The terms that a text has, as positions in the [list](Self::list), in order.
    pub fn found_in(&self, text: &str) -> Vec<usize> {
        let mut terms = self.found_as_spelt(text);
        for (accented, term) in &self.accented {
            if !terms.contains(term)
                && let Some(restored) = accented.restored_in(text)
                && self.found_as_spelt(&restored).contains(term)
            {
                terms.push(*term);
            }
        }
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// The term of each hit, without looking for capitals that have lost their accents.
    fn found_as_spelt(&self, text: &str) -> Vec<usize> {
        let text = fold(text);
        let mut hits: Vec<_> = self
            .finder
            .find_overlapping_iter(&text)
            .filter(|hit| starts_word(&text, hit.start()))
            .collect();
        for exception in &self.exceptions {
            if hits.is_empty() {
                break;
            }
            let spans: Vec<_> = exception.find_iter(&text).map(|span| span.range()).collect();
            hits.retain(|hit| !self.starts_in_any(hit, &spans));
        }
        hits.iter().map(|hit| self.spellings[hit.pattern()].1).collect()
    }

    /// Whether a hit starts in one of these spans, which are in order.
    fn starts_in_any(&self, hit: &Match, spans: &[Range<usize>]) -> bool {
        // A span need not include the letters that are attached before the term. A term's first spelling has none.
        let (_, term) = self.spellings[hit.pattern()];
        let (bare_term, _) = &self.spellings[self.spellings.partition_point(|(_, other)| *other < term)];
        let term_start = hit.end().saturating_sub(bare_term.len()).max(hit.start());
        let next = spans.partition_point(|span| span.end <= hit.start());
        spans.get(next).is_some_and(|span| span.start <= term_start)
    }

    /// Each sentence with a term, with `context` sentences on each side. Passages that share a sentence are one.
    pub fn passages(&self, sentences: &[&str], context: usize) -> Vec<Passage> {
        around_hits(sentences.iter().map(|sentence| self.found_in(sentence)), context)
    }

    /// The [passages](Self::passages) of a page's blocks of text, which are first cut into sentences.
    ///
    /// A block for which `may_be_hit` returns false can only be context.
    pub fn excerpts<'a>(
        &'a self,
        blocks: &'a [impl AsRef<str>],
        may_be_hit: impl Fn(&str) -> bool,
        context: usize,
    ) -> Vec<Excerpt<'a>> {
        let is_hit = |block: &str| may_be_hit(block) && !self.found_in(block).is_empty();
        let has_term: Vec<_> = blocks.iter().map(|block| is_hit(block.as_ref())).collect();
        if !has_term.contains(&true) {
            return Vec::new();
        }

        let language = Language::of(blocks).unwrap_or(Language::ENGLISH);
        let mut all_sentences = Vec::new();
        let mut terms_of_each = Vec::new();
        for (at, block) in blocks.iter().map(AsRef::as_ref).enumerate() {
            // Every block has a sentence, so one that is far from every hit is in no passage, and need not be cut.
            let is_near_a_hit = has_term[window(at, context, blocks.len())].contains(&true);
            let own_sentences = if is_near_a_hit {
                sentences(block, language)
            } else {
                vec![block]
            };
            for sentence in own_sentences {
                all_sentences.push(sentence);
                terms_of_each.push(if has_term[at] {
                    self.found_in(sentence)
                } else {
                    Vec::new()
                });
            }
        }

        let mut excerpts = Vec::new();
        for passage in around_hits(terms_of_each.into_iter(), context) {
            excerpts.push(Excerpt {
                sentences: all_sentences[passage.sentences].to_vec(),
                terms: passage.terms.iter().map(|&term| self.terms[term].as_str()).collect(),
            });
        }
        excerpts
    }
}

fn compile_exception(pattern: &str) -> Result<Regex, Error> {
    let folded = fold_letters(pattern, Case::Unchanged);
    RegexBuilder::new(&folded)
        .case_insensitive(true)
        .build()
        .map_err(|error| Error::BadException {
            pattern: pattern.to_owned(),
            cause: error.into(),
        })
}

/// The passages around the sentences that have terms. `found` has the terms of each sentence.
fn around_hits(found: impl ExactSizeIterator<Item = Vec<usize>>, context: usize) -> Vec<Passage> {
    let count = found.len();
    let mut passages = Vec::<Passage>::new();
    for (at, terms) in found.enumerate().filter(|(_, terms)| !terms.is_empty()) {
        let window = window(at, context, count);
        match passages.last_mut() {
            Some(last) if window.start < last.sentences.end => {
                last.sentences.end = window.end;
                last.terms.extend(terms);
                last.terms.sort_unstable();
                last.terms.dedup();
            }
            _ => passages.push(Passage {
                sentences: window,
                terms,
            }),
        }
    }
    passages
}

/// The positions that are no further than `reach` from this one.
fn window(at: usize, reach: usize, count: usize) -> Range<usize> {
    at.saturating_sub(reach)..at.saturating_add(reach).min(count - 1) + 1
}

fn starts_word(text: &str, at: usize) -> bool {
    match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(before), Some(first)) => is_word_start(before, first),
        _ => true,
    }
}
