//! From markup to blocks of text, sentences, and the terms in them.
//!
//! A page is tokenized once, into a `Page`. Then `streams` and `shadow` move content to where it is shown, `panels`
//! and `noscript` unhide what a reader gets to see, and `blocks` reads what is not hidden.

#[cfg(feature = "passages")]
mod as_marked;
#[cfg(feature = "passages")]
mod attached;
mod blocks;
#[cfg(feature = "passages")]
mod capitals;
#[cfg(feature = "passages")]
mod compare;
#[cfg(feature = "passages")]
mod fold;
#[cfg(feature = "passages")]
mod lists;
#[cfg(feature = "passages")]
mod main_text;
mod noscript;
mod page;
mod panels;
mod parse;
#[cfg(feature = "passages")]
mod query;
#[cfg(feature = "passages")]
mod sentences;
mod shadow;
#[cfg(feature = "passages")]
mod stamps;
mod streams;
#[cfg(feature = "passages")]
mod terms;
mod toggles;
mod visible;
#[cfg(feature = "passages")]
mod words;
#[cfg(feature = "passages")]
mod write;
mod zones;

#[cfg(feature = "passages")]
pub use as_marked::texts_as_marked;
#[cfg(feature = "passages")]
pub use compare::Difference;
#[cfg(feature = "passages")]
pub use main_text::main_text;
#[cfg(feature = "passages")]
pub use query::Query;
#[cfg(feature = "passages")]
pub use sentences::{Language, sentences};
#[cfg(feature = "passages")]
pub use terms::{Excerpt, Passage, Terms};
pub use visible::visible_text;
#[cfg(feature = "passages")]
pub use words::{Phrase, plain_words, word_endings};
pub(crate) use zones::zoned_text;
