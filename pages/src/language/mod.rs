//! Sentences and words: terms and the passages around them, a search's query, and what two texts do not share.

mod attached;
mod capitals;
mod citations;
mod compare;
mod detect;
mod fold;
mod lists;
mod ordinals;
mod query;
mod sentences;
mod stamps;
mod terms;
mod tokens;
mod words;

pub use compare::Difference;
pub use detect::Language;
pub use query::Query;
pub use sentences::sentences;
pub use terms::{Excerpt, Passage, Terms};
pub use words::{Phrase, plain_words, word_endings};

/// Whether a list of words, written with spaces between them, has this word.
fn is_among(words: &str, word: &str) -> bool {
    !word.is_empty() && words.split(' ').any(|known| known == word)
}

/// The first run of letters and digits in a text, after any white space. It is empty if another character comes first.
fn first_word(text: &str) -> &str {
    text.trim_start()
        .split(|character: char| !character.is_alphanumeric())
        .next()
        .unwrap_or_default()
}
