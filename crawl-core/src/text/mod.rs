//! From markup to blocks of text, sentences, and the terms in them.
//!
//! A page is tokenized once, into a `Page`. Then `streams` and `shadow` move content to where it is shown, `panels`
//! and `noscript` unhide what a reader gets to see, and `blocks` reads what is not hidden.

mod blocks;
mod elements;
mod lists;
mod main_text;
mod noscript;
mod page;
mod panels;
mod parse;
mod sentences;
mod shadow;
mod streams;
mod terms;
mod toggles;
mod visible;
mod write;

pub use main_text::{main_text, texts_as_marked};
pub use sentences::{Language, sentences};
pub use terms::{Passage, Terms};
pub use visible::visible_text;
