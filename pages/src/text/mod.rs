//! From markup to blocks of text, sentences, and the terms in them.
//!
//! A page is tokenized once, into a `Page`. Then `streams` and `shadow` move content to where it is shown, `panels`
//! and `noscript` unhide what a reader gets to see, and `blocks` reads what is not hidden.

mod blocks;
#[cfg(feature = "passages")]
mod citations;
#[cfg(feature = "passages")]
mod lists;
#[cfg(feature = "passages")]
mod main_text;
mod noscript;
#[cfg(feature = "passages")]
mod ordinals;
mod page;
mod panels;
mod parse;
#[cfg(feature = "passages")]
mod sentences;
mod shadow;
mod streams;
#[cfg(feature = "passages")]
mod terms;
mod toggles;
mod visible;
#[cfg(feature = "passages")]
mod write;
mod zones;

#[cfg(feature = "passages")]
pub use main_text::{main_text, texts_as_marked};
#[cfg(feature = "passages")]
pub use sentences::{Language, sentences};
#[cfg(feature = "passages")]
pub use terms::{Passage, Terms};
pub use visible::visible_text;
pub(crate) use zones::zoned_text;
