//! Finding terms in text, and the passages around them.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Error;

/// The word before the sign or a year, or just after the sign.
const COPYRIGHT_NOTICE: &str = r"copyright[^\w.]*(©|\(c\)|(c[^\w.]+)?(19|20)[0-9]{2}([^0-9]|$))|©[\s0-9,–-]*copyright";

/// Stems or phrases, each of which matches at the start of a word, in any case.
///
/// ```
/// let terms = linkweave_pages::Terms::new(["hate", "copyright"], &[])?;
/// assert_eq!(terms.found_in("Hateful, whatever. Copyright © 2023"), [0]);
/// # Ok::<(), linkweave_pages::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Terms {
    terms: Vec<String>,
    finder: AhoCorasick,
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

impl Terms {
    /// A term that starts inside a match of one of the `exceptions`, which are regular expressions, is no hit.
    /// Neither is one in a copyright notice.
    pub fn new(terms: impl IntoIterator<Item: AsRef<str>>, exceptions: &[String]) -> Result<Self, Error> {
        let (mut written, mut folded) = (Vec::new(), Vec::new());
        for term in terms {
            let term = term.as_ref().trim_matches(|c: char| c.is_whitespace() || "*\"“”«»".contains(c));
            if !term.is_empty() && !folded.contains(&fold(term)) {
                folded.push(fold(term));
                written.push(term.to_owned());
            }
        }
        let exception = |pattern: &str| {
            let unreadable = |cause| Error::BadOption(format!("cannot read the exception {pattern:?}: {cause}"));
            RegexBuilder::new(&fold_letters(pattern)).case_insensitive(true).build().map_err(unreadable)
        };
        Ok(Self {
            terms: written,
            finder: AhoCorasick::new(folded).map_err(|cause| Error::BadOption(format!("too many terms: {cause}")))?,
            exceptions: (exceptions.iter().map(String::as_str).chain([COPYRIGHT_NOTICE]).map(exception))
                .collect::<Result<_, _>>()?,
        })
    }

    /// The distinct terms, as they were written.
    pub fn list(&self) -> &[String] {
        &self.terms
    }

    /// The positions of the terms that a text has, in order.
    pub fn found_in(&self, text: &str) -> Vec<usize> {
        let text = fold(text);
        let mut hits: Vec<_> =
            self.finder.find_overlapping_iter(&text).filter(|hit| starts_word(&text, hit.start())).collect();
        for exception in self.exceptions.iter().take(if hits.is_empty() { 0 } else { usize::MAX }) {
            let spans: Vec<_> = exception.find_iter(&text).map(|span| span.range()).collect();
            hits.retain(|hit| {
                let next = spans.partition_point(|span| span.end <= hit.start());
                spans.get(next).is_none_or(|span| span.start > hit.start())
            });
        }
        let mut terms: Vec<_> = hits.iter().map(|hit| hit.pattern().as_usize()).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// Each sentence with a term, with `context` sentences on each side. Passages that share a sentence are one.
    pub fn passages(&self, sentences: &[&str], context: usize) -> Vec<Passage> {
        let mut passages = Vec::<Passage>::new();
        for (at, sentence) in sentences.iter().enumerate() {
            let terms = self.found_in(sentence);
            let window = at.saturating_sub(context)..at.saturating_add(context).min(sentences.len() - 1) + 1;
            match passages.last_mut() {
                _ if terms.is_empty() => {}
                Some(last) if window.start < last.sentences.end => {
                    last.sentences.end = window.end;
                    last.terms.extend(terms);
                    last.terms.sort_unstable();
                    last.terms.dedup();
                }
                _ => passages.push(Passage { sentences: window, terms }),
            }
        }
        passages
    }
}

/// In lower case, with one spelling for each letter, apostrophe, hyphen and run of white space.
fn fold(text: &str) -> String {
    let lower = if text.is_ascii() { text.to_ascii_lowercase() } else { fold_letters(&text.to_lowercase()) };
    if lower.contains("  ") || lower.contains(['\n', '\r', '\t']) {
        return lower.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    lower
}

fn fold_letters(text: &str) -> String {
    let plain = |c| match c {
        '’' | 'ʼ' => '\'',
        '‐' => '-',
        'ς' => 'σ',
        'ı' => 'i',
        other => other,
    };
    text.nfkc()
        .filter(|&c| !matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}'))
        .map(plain)
        .collect::<String>()
        .replace('ß', "ss")
        .replace("i\u{307}", "i")
}

fn starts_word(text: &str, at: usize) -> bool {
    // Chinese, Japanese, Thai, Lao, Khmer and Burmese put no space between words.
    let is_unspaced = |c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}');
    let goes_on = |c: char| (c.is_alphabetic() || is_combining_mark(c)) && !is_unspaced(c);
    let is_in_number = |before: char, first: char| before.is_numeric() && first.is_numeric();
    match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(before), Some(first)) => !(goes_on(before) && goes_on(first) || is_in_number(before, first)),
        _ => true,
    }
}
