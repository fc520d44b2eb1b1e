//! Finds a page's tags and text where the HTML standard's tokenizer does, but copies nothing and skips what it can.
//!
//! It is much faster than `html5gum`. The tests in `tests.rs` check that the two find the same.

use memchr::{memchr, memchr_iter, memchr2_iter};

use super::escapes;
use super::search::find;
use super::tag::{Tag, ends_name};

pub(super) struct Scanner<'a> {
    markup: &'a str,
    at: usize,
}

/// A piece of text.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub bytes: &'a [u8],
    /// How many bytes of white space it begins with. Most pieces have nothing else.
    indent: usize,
}

impl<'a> Text<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            indent: bytes.len() - bytes.trim_ascii_start().len(),
        }
    }

    pub fn unindented(self) -> &'a [u8] {
        &self.bytes[self.indent..]
    }
}

impl<'a> Scanner<'a> {
    pub fn new(markup: &'a str) -> Self {
        Self { markup, at: 0 }
    }

    /// Reads the next tag into `tag`, and says whether there was one.
    ///
    /// The text before the tag goes to `add_text`, cut into the same pieces as `html5gum` would cut it.
    #[inline(always)]
    pub fn next_tag(&mut self, tag: &mut Tag<'a>, mut add_text: impl FnMut(Text<'_>)) -> bool {
        let bytes = self.markup.as_bytes();
        loop {
            if bytes.get(self.at) != Some(&b'<') {
                let text_start = find(bytes, self.at, |window| !window.is_space() | window.is(b'\r'));
                let end = find(bytes, text_start, |window| window.is(b'<') | window.is_escape());
                if end > self.at {
                    add_text(Text {
                        bytes: &bytes[self.at..end],
                        indent: text_start - self.at,
                    });
                }
                self.at = end;
            }
            let (is_end, name_start) = match bytes[self.at..] {
                [b'<', letter, ..] if letter.is_ascii_alphabetic() => (false, self.at + 1),
                [b'<', b'/', letter, ..] if letter.is_ascii_alphabetic() => (true, self.at + 2),
                [] => return false,
                _ => {
                    self.read_other(&mut add_text);
                    continue;
                }
            };
            // A tag that the page's end cuts short is dropped.
            let end = tag.read(self.markup, name_start, is_end);
            self.at = end.unwrap_or(bytes.len());
            return end.is_some();
        }
    }

    /// Reads what is neither a tag nor plain text.
    fn read_other(&mut self, add_text: &mut impl FnMut(Text<'_>)) {
        let rest = &self.markup.as_bytes()[self.at..];
        self.at += match rest {
            [b'<', b'!', b'-', b'-', ..] => comment_length(rest),
            // A doctype, a processing instruction, or what the standard calls a bogus comment.
            [b'<', b'!' | b'?', ..] | [b'<', b'/', _, ..] => memchr(b'>', rest).map_or(rest.len(), |at| at + 1),
            [b'\r', ..] => {
                add_text(Text::new(b"\n"));
                if rest.starts_with(b"\r\n") { 2 } else { 1 }
            }
            _ => {
                let length = find(rest, 1, |window| window.is(b'<'));
                let written = &self.markup[self.at..self.at + length];
                escapes::read_text(written, |piece| add_text(Text::new(piece)));
                length
            }
        };
    }

    /// Reads the content of an element that holds no markup, as it is written, from after its start tag to before its
    /// end tag.
    pub fn raw_text(&mut self, name: &[u8]) -> &'a str {
        let rest = &self.markup[self.at..];
        let bytes = rest.as_bytes();
        let length = match name {
            b"plaintext" => None,
            b"script" => script_length(bytes),
            _ => memchr_iter(b'<', bytes).find(|&at| begins_with_tag(&bytes[at..], b"</", name)),
        };
        let text = &rest[..length.unwrap_or(rest.len())];
        self.at += text.len();
        text
    }
}

/// The length of the comment with which the markup begins.
///
/// The dashes of `<!--` may also be those of `-->`, but not those of `--!>`.
fn comment_length(markup: &[u8]) -> usize {
    let is_end = |&at: &usize| markup[..at].ends_with(b"--") || markup["<!--".len()..at].ends_with(b"--!");
    memchr_iter(b'>', markup).find(is_end).map_or(markup.len(), |at| at + 1)
}

/// The length of a script's content, or `None` if it has no end tag.
///
/// Between `<!--` and `-->`, a script may hold another `<script>`. The end tag of that one does not end the outer one.
fn script_length(script: &[u8]) -> Option<usize> {
    let mut start = 0;
    loop {
        let is_comment_or_end = |rest: &[u8]| rest.starts_with(b"<!--") || begins_with_tag(rest, b"</", b"script");
        start += memchr_iter(b'<', &script[start..]).find(|&at| is_comment_or_end(&script[start + at..]))?;
        if script[start + 1] == b'/' {
            return Some(start);
        }

        let comment = &script[start..];
        let mut is_in_inner_script = false;
        let mut brackets = memchr2_iter(b'<', b'>', comment);
        loop {
            let at = brackets.next()?;
            if comment[..=at].ends_with(b"-->") {
                start += at;
                break;
            } else if begins_with_tag(&comment[at..], b"<", b"script") {
                is_in_inner_script = true;
            } else if begins_with_tag(&comment[at..], b"</", b"script") {
                if !is_in_inner_script {
                    return Some(start + at);
                }
                is_in_inner_script = false;
            }
        }
    }
}

#[inline]
fn begins_with_tag(markup: &[u8], opening: &[u8], name: &[u8]) -> bool {
    let Some(rest) = markup.strip_prefix(opening) else {
        return false;
    };
    let is_name_ended = rest.get(name.len()).is_some_and(|&next| ends_name(next));
    is_name_ended && rest[..name.len()].eq_ignore_ascii_case(name)
}
