//! Finding terms in text, and the passages around them.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use regex::{Regex, RegexBuilder};

use super::attached::spellings;
use super::capitals::Accented;
use super::fold::{fold, fold_letters, is_word_start};
use super::sentences::{Language, sentences};
use super::words::Phrase;
use crate::Error;

/// The word before the sign or a year, or just after the sign.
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
pub struct Passage {
    /// The sentences' positions.
    pub sentences: Range<usize>,
    /// The terms' positions, in order.
    pub terms: Vec<usize>,
}

/// A passage of a page, with its words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt<'a> {
    /// Its sentences.
    pub sentences: Vec<&'a str>,
    /// The terms in it, as they were written.
    pub terms: Vec<&'a str>,
}

impl Terms {
    /// A term that starts inside a match of one of the `exceptions`, which are regular expressions, is no hit.
    /// Neither is one in a copyright notice.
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
            all_spellings.extend(spellings(&folded).into_iter().map(|spelling| (spelling, written.len())));
            accented.extend(Accented::new(&folded).map(|own| (own, written.len())));
            written.push(term.to_owned());
        }
        let finder = AhoCorasick::new(all_spellings.iter().map(|(spelling, _)| spelling));
        let exception = |pattern: &str| {
            let unreadable = |cause| Error::BadOption(format!("cannot read the exception {pattern:?}: {cause}"));
            RegexBuilder::new(&fold_letters(pattern, false))
                .case_insensitive(true)
                .build()
                .map_err(unreadable)
        };
        Ok(Self {
            terms: written,
            spellings: all_spellings,
            finder: finder.map_err(|cause| Error::BadOption(format!("too many terms: {cause}")))?,
            accented,
            exceptions: (exceptions
                .iter()
                .map(String::as_str)
                .chain([COPYRIGHT_NOTICE])
                .map(exception))
            .collect::<Result<_, _>>()?,
        })
    }

    /// The distinct terms, as they were written.
    pub fn list(&self) -> &[String] {
        &self.terms
    }

    /// A text that has a term has one of these among its [plain words](crate::plain_words), or else has its first word
    /// among their [endings](crate::word_endings). It is `None` if some term has no word, as `©` has none.
    pub fn phrases(&self) -> Option<Vec<Phrase>> {
        self.spellings
            .iter()
            .map(|(spelling, _)| Phrase::new(spelling, true))
            .collect()
    }

    /// The positions of the terms that a text has, in order.
    pub fn found_in(&self, text: &str) -> Vec<usize> {
        let mut terms = self.found_as_spelt(text);
        for (accented, term) in &self.accented {
            if !terms.contains(term)
                && accented
                    .restored_in(text)
                    .is_some_and(|restored| self.found_as_spelt(&restored).contains(term))
            {
                terms.push(*term);
            }
        }
        terms.sort_unstable();
        terms.dedup();
        terms
    }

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
            hits.retain(|hit| {
                // The exception need not have the letters that are attached before the term.
                let (_, term) = self.spellings[hit.pattern()];
                let first_spelling = &self.spellings[self.spellings.partition_point(|(_, other)| *other < term)].0;
                let own_start = hit.end().saturating_sub(first_spelling.len()).max(hit.start());
                let next = spans.partition_point(|span| span.end <= hit.start());
                spans.get(next).is_none_or(|span| span.start > own_start)
            });
        }
        hits.iter().map(|hit| self.spellings[hit.pattern()].1).collect()
    }

    /// Each sentence with a term, with `context` sentences on each side. Passages that share a sentence are one.
    pub fn passages(&self, sentences: &[&str], context: usize) -> Vec<Passage> {
        around_hits(sentences.iter().map(|sentence| self.found_in(sentence)), context)
    }

    /// The [passages](Self::passages) of a page's blocks of text. A block for which `may_be_hit` is false can only be
    /// context.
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
        let mut all = Vec::new();
        let mut found = Vec::new();
        for (at, block) in blocks.iter().map(AsRef::as_ref).enumerate() {
            // A block has a sentence at least, so one that is further than this from a hit is in no passage.
            let is_near = has_term[window(at, context, blocks.len())].contains(&true);
            for sentence in if is_near {
                sentences(block, language)
            } else {
                vec![block]
            } {
                all.push(sentence);
                found.push(if has_term[at] {
                    self.found_in(sentence)
                } else {
                    Vec::new()
                });
            }
        }
        let excerpt = |passage: Passage| Excerpt {
            sentences: all[passage.sentences].to_vec(),
            terms: passage.terms.iter().map(|&term| self.terms[term].as_str()).collect(),
        };
        around_hits(found.into_iter(), context)
            .into_iter()
            .map(excerpt)
            .collect()
    }
}

/// `found` has the terms of each sentence.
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
