//! URLs in prose, Markdown and HTML.
//!
//! The search jumps from one `.` or `:` to the next, and reads outwards from there. Each reader either moves the
//! search past what it read or looks at a bounded stretch of text, so the time is linear.

mod bare;
mod chars;
mod escapes;
mod fast;
mod head;
mod host;
mod markup;
mod path;

use std::borrow::Cow;

use head::Head;

use crate::error::MAX_URL_BYTES;
use crate::syntax::ascii::final_scheme_start;

/// The web URLs in a text, in order, without the punctuation or markup around them.
///
/// A URL is given as it was written, except that HTML and Markdown escapes are decoded. One with no scheme is found
/// if it is unlikely to be a file name or two words. One that an ellipsis cuts short loses its unfinished part.
/// [`parse`](crate::parse()) accepts every URL that is found.
///
/// ```
/// let text = "See [this](https://example.org/Primer_(film)), or example.com/a?b=1&amp;c=2. Not main.py!";
/// let urls: Vec<_> = linkweave_lru::find_urls(text).collect();
/// assert_eq!(urls, ["https://example.org/Primer_(film)", "example.com/a?b=1&c=2"]);
/// ```
pub fn find_urls(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    Search {
        text,
        at: 0,
        bare_from: 0,
        anchor: None,
    }
}

struct Search<'a> {
    text: &'a str,
    /// Where to look for the next `.` or `:`.
    at: usize,
    /// No URL without a scheme starts before this position.
    bare_from: usize,
    /// The last HTML link that was seen.
    anchor: Option<markup::Anchor<'a>>,
}

impl<'a> Iterator for Search<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.text.as_bytes();
        loop {
            let sign = self.at + memchr::memchr2(b'.', b':', &bytes[self.at..])?;
            self.at = sign + 1;
            let head = if bytes[sign] == b':' {
                self.head_at_colon(sign)
            } else {
                self.head_at_dot(sign)
            };
            if let Some(head) = head
                && let Some(url) = self.finish(&head)
            {
                return Some(url);
            }
        }
    }
}

impl<'a> Search<'a> {
    /// The head of a URL whose scheme ends at this colon.
    fn head_at_colon(&mut self, colon: usize) -> Option<Head> {
        let first_slash = escapes::after_slash(self.text, colon + 1)?;
        let authority = escapes::after_slash(self.text, first_slash)?;
        if let Some(start) = final_scheme_start(&self.text[..colon])
            && let Some(head) = host::after_scheme(self.text, start, authority)
        {
            return Some(head);
        }
        // No piece of `ftp://example.org/a.com` is a web URL.
        if authority > self.bare_from {
            let is_in_url = |byte: &u8| byte.is_ascii_graphic() && !b"<>\"()".contains(byte);
            self.bare_from = authority + self.text[authority..].bytes().take_while(is_in_url).count();
        }
        None
    }

    /// The head of a URL with no scheme, whose host has its first dot here.
    fn head_at_dot(&mut self, dot: usize) -> Option<Head> {
        if dot < self.bare_from || !bare::may_join_labels(self.text, dot) {
            return None;
        }
        let word = bare::dotted_word(self.text, self.bare_from, dot);
        self.bare_from = word.end;
        bare::head(self.text, word)
    }

    /// Reads the rest of a URL and moves past it. It gives `None` for a URL that does not count.
    fn finish(&mut self, head: &Head) -> Option<Cow<'a, str>> {
        let text = self.text;
        let found = path::read(text, head);
        self.at = self.at.max(found.end);
        self.bare_from = self.bare_from.max(self.at);

        let host = &text[head.host.clone()];
        if markup::is_in_markdown_label(text, head, found.end) {
            return None;
        }
        if let Some(anchor) = markup::anchor(text, head, found.end) {
            self.anchor = Some(anchor);
        } else if self.anchor.as_ref().is_some_and(|anchor| anchor.shows(head, host)) {
            return None;
        }
        found.url.filter(|url| url.len() <= MAX_URL_BYTES)
    }
}
