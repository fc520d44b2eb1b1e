//! Finds the URLs in text that a user has pasted.

use linkweave_lru::{has_known_suffix, split_prefixes};
use linkweave_pages::page_address;

use crate::prefixes::user_prefix;

/// The URLs in pasted text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pasted<'t> {
    /// The URLs. A line that is one word is taken for a URL, so that a mistyped one gets an error later.
    pub urls: Vec<&'t str>,
    /// The lines that have no URL.
    pub other_lines: Vec<&'t str>,
}

impl<'t> Pasted<'t> {
    /// Finds the URLs among other words.
    pub fn read(text: &'t str) -> Self {
        let mut pasted = Self::default();
        let is_one_line = text.trim().lines().count() == 1;
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let urls = urls_in(line);
            if !urls.is_empty() {
                pasted.urls.extend(urls);
            } else if is_one_line || user_prefix(line).is_ok() {
                pasted.urls.push(line);
            } else {
                pasted.other_lines.push(line);
            }
        }
        pasted
    }
}

fn urls_in(line: &str) -> Vec<&str> {
    // Quotes and angle brackets end a URL in HTML, and `](` begins one in Markdown.
    let words = line
        .split(|c: char| c.is_whitespace() || "<>\"".contains(c))
        .flat_map(|word| word.split("]("));
    let words: Vec<_> = words.flat_map(|word| split_prefixes(word, None)).collect();
    let has_no_prose = words.len() == 1 || words.iter().all(|word| user_prefix(word).is_ok());
    let is_url = |word: &&str| {
        page_address(word).is_ok()
            && (has_no_prose || word.contains('/') || word.starts_with("www.") || has_known_suffix(word))
    };
    words
        .iter()
        .map(|word| without_punctuation(word))
        .filter(is_url)
        .collect()
}

/// Removes the punctuation around a word. A closing bracket stays if the word has its opening one.
fn without_punctuation(word: &str) -> &str {
    let mut word = word.trim_start_matches(['(', '[', '\'', '«', '“', '‘']);
    loop {
        let is_unopened =
            |close, open| word.ends_with(close) && word.matches(close).count() > word.matches(open).count();
        let ends_in_punctuation = word.ends_with(['.', ',', ';', ':', '!', '?', '\'', '»', '”', '’'])
            || is_unopened(')', '(')
            || is_unopened(']', '[');
        if !ends_in_punctuation {
            return word;
        }
        word = &word[..word.floor_char_boundary(word.len() - 1)];
    }
}
