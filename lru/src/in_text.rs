//! URLs in prose, Markdown and HTML.

use std::borrow::Cow;

/// The URLs in a text, in order.
pub fn find_urls(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    text.split_whitespace().filter(|word| word.starts_with("http://") || word.starts_with("https://")).map(Cow::from)
}
