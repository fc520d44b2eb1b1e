//! Sentences and words: terms and the passages around them, a search's query, and what two texts do not share.

mod attached;
mod capitals;
mod citations;
mod compare;
mod fold;
mod lists;
mod ordinals;
mod query;
mod sentences;
mod stamps;
mod terms;
mod words;

pub use compare::Difference;
pub use query::Query;
pub use sentences::{Language, sentences};
pub use terms::{Excerpt, Passage, Terms};
pub use words::{Phrase, plain_words, word_endings};
