//! From markup to blocks of text.
//!
//! A page is tokenized once, into a `Page`. Then `streams` and `shadow` move content to where it is shown, `panels`
//! and `noscript` unhide what a reader gets to see, `blocks` reads what is not hidden, and `zones` tells the main text
//! from the rest.

#[cfg(feature = "readability")]
mod as_marked;
mod blocks;
mod main_text;
mod noscript;
mod page;
mod panels;
mod parse;
mod shadow;
mod streams;
mod toggles;
mod visible;
#[cfg(feature = "readability")]
mod write;
mod zones;

#[cfg(feature = "readability")]
pub use as_marked::texts_as_marked;
pub use main_text::main_text;
pub use visible::visible_text;
pub(crate) use zones::{ZonedText, zoned_text};
