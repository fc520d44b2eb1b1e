//! From markup to blocks of text, sentences, and the terms in them.

mod blocks;
mod lists;
mod main_text;
mod sentences;
mod terms;

pub use blocks::visible_text;
pub use main_text::main_text;
pub use sentences::{Language, sentences};
pub use terms::{Passage, Terms};
