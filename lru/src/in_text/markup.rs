//! Links in HTML and Markdown: the exact end of a target, and visible text that only repeats it.

use super::chars::is_label_char;
use super::escapes::first_char;
use super::head::Head;
use super::host::without_www;
use crate::syntax::ascii::{ends_with_any_case, starts_with_any_case, strip_scheme};

/// How far the end of a link's visible text is sought.
const MAX_LABEL_BYTES: usize = 1000;

/// What ends a link's visible text: in HTML, in HTML inside JSON or XML, and in BBCode.
const CLOSING_TAGS: &[&str] = &["</a>", r"<\/a>", "&lt;/a&gt;", "[/url]"];

/// The end of a URL that markup encloses: `](url)`, `<url>` or `="url"`. All of it counts, even a final dot.
pub(super) fn enclosed_end(text: &str, head: &Head) -> Option<usize> {
    let before = &text[..head.start];
    let closer = match before.as_bytes() {
        [.., b']', b'('] => ')',
        [.., b'<'] => '>',
        [.., b'=', b'"'] => '"',
        [.., b'=', b'\''] => '\'',
        _ => return None,
    };
    let allows_spaces = (closer != ')' && is_href(before)) || before.ends_with("](<");
    let mut depth = 0usize;
    let mut at = head.end;
    // Whatever opens another URL of the same kind ends this loop, so no text is read again and again.
    loop {
        let (c, width) = first_char(&text[at..])?;
        let is_escaped = width > c.len_utf8();
        let rest = &text[at + width..];
        match c {
            '(' if !is_escaped => depth += 1,
            ')' if depth > 0 => depth -= 1,
            _ if c == closer && !is_escaped => return Some(text[..at].trim_end_matches(' ').len()),
            // `[text](url "title")`
            ' ' if closer == ')' && rest.starts_with(['"', '\'', ')']) => return Some(at),
            ' ' if allows_spaces => {}
            '|' if closer == '>' => return None,
            ']' if rest.starts_with('(') => return None,
            '<' | '>' | '"' if is_escaped && matches!(closer, '"' | '\'') => {}
            '<' | '>' | '"' => return None,
            '…' if rest.starts_with(closer) => return None,
            _ if c.is_whitespace() || c.is_control() => return None,
            _ => {}
        }
        at += width;
    }
}

/// Whether a text ends by opening an `href`. HTML that was put inside JSON or XML has its quotes escaped.
fn is_href(before: &str) -> bool {
    let before = before.strip_suffix("&quot;").unwrap_or(before);
    let before = before.trim_end_matches([' ', '"', '\'', '\\', '/']);
    before
        .strip_suffix('=')
        .is_some_and(|name| ends_with_any_case(name.trim_end_matches(' '), "href"))
}

/// A link whose target comes before its visible text.
pub(super) struct Anchor<'a> {
    host: &'a str,
    label_end: usize,
}

impl Anchor<'_> {
    /// Whether a URL is only this link's visible text.
    pub(super) fn shows(&self, head: &Head, host: &str) -> bool {
        head.start < self.label_end && (!head.has_scheme() || is_same_host(host, self.host))
    }
}

/// The link that a URL is the target of, in `<a href="url">text</a>`, BBCode's `[url=url]text[/url]` or Slack's
/// `<url|text>`.
pub(super) fn anchor<'a>(text: &'a str, head: &Head, end: usize) -> Option<Anchor<'a>> {
    let before = &text[..head.start];
    let host = &text[head.host.clone()];
    if before.ends_with('<') && text[end..].starts_with('|') {
        return Some(Anchor {
            host,
            label_end: end + memchr::memchr(b'>', near(text, end))?,
        });
    }
    if !is_href(before) && !ends_with_any_case(before, "[url=") {
        return None;
    }
    for offset in memchr::memchr3_iter(b'<', b'[', b'&', near(text, end)) {
        let tag = &text[end + offset..];
        if CLOSING_TAGS.iter().any(|closing| starts_with_any_case(tag, closing)) {
            return Some(Anchor {
                host,
                label_end: end + offset,
            });
        }
        // The `href` was another element's, such as a style sheet's.
        if starts_with_any_case(tag, "<a ") {
            break;
        }
    }
    Some(Anchor { host, label_end: end })
}

/// Whether a URL is only the visible text of a Markdown link, whose target will be found next.
pub(super) fn is_in_markdown_label(text: &str, head: &Head, end: usize) -> bool {
    let Some(offset) = memchr::memchr3(b']', b'[', b'\n', near(text, end)) else {
        return false;
    };
    let Some(target) = text[end + offset..].strip_prefix("](") else {
        return false;
    };
    // The picture in `[![alt](picture)](target)` is a target itself.
    if text[..head.start].ends_with("](") {
        return false;
    }
    let target = target.strip_prefix('<').unwrap_or(target);
    let host = without_www(&text[head.host.clone()]);
    let after_scheme = strip_scheme(target);
    let target = without_www(after_scheme.unwrap_or(target));
    let has_same_host =
        starts_with_any_case(target, host) && !target[host.len()..].starts_with(|c: char| c == '.' || is_label_char(c));
    has_same_host || (after_scheme.is_some() && !head.has_scheme())
}

fn is_same_host(one: &str, other: &str) -> bool {
    without_www(one).eq_ignore_ascii_case(without_www(other))
}

/// The stretch of text in which the end of a link's visible text is sought.
fn near(text: &str, from: usize) -> &[u8] {
    &text.as_bytes()[from..text.len().min(from + MAX_LABEL_BYTES)]
}
