//! Where a URL ends: its path, query and fragment.

use std::borrow::Cow;

use super::chars::{is_hiragana, is_non_latin, is_unspaced, is_word_char};
use super::escapes::{after_slash, decode, first_char};
use super::head::Head;
use super::{fast, markup};
use crate::page::is_short_link;
use crate::syntax::ascii::{final_scheme_start, strip_scheme};
use crate::syntax::parse::parse;

/// How far back the `_` that opens Markdown's emphasis is sought.
const MAX_EMPHASIS_BYTES: usize = 200;

pub(super) struct Found<'a> {
    /// The whole URL, decoded. It is `None` if an ellipsis left nothing of use.
    pub url: Option<Cow<'a, str>>,
    /// Where the search goes on.
    pub end: usize,
}

/// Reads what follows the host.
pub(super) fn read<'a>(text: &'a str, head: &Head) -> Found<'a> {
    if after_slash(text, head.end).is_none() && !text[head.end..].starts_with(['?', '#']) {
        // Half a host may be another site.
        let is_whole = !is_ellipsis(&text[head.end..]);
        return Found {
            url: is_whole.then(|| decode(&text[head.start..head.end])),
            end: head.end,
        };
    }
    if let Some(end) = markup::enclosed_end(text, head) {
        return Found {
            url: Some(decode(&text[head.start..end])),
            end,
        };
    }

    let Extent { url_end, scan_end: end } = scan(text, head);
    let mut url = decode(&text[head.start..url_end]);
    let head_length = match url {
        Cow::Borrowed(_) => head.end - head.start,
        Cow::Owned(_) => decode(&text[head.start..head.end]).len(),
    };
    let path = &url[head_length..];
    let after = &text[url_end..];
    // Platforms that shorten a URL with three dots hide its scheme too. After a scheme, they are the writer's own.
    let is_cut_short = is_ellipsis(after.trim_start_matches('.')) || (!head.has_scheme() && after.starts_with("..."));
    if is_cut_short && parse(&url).is_ok_and(|url| is_short_link(&url)) {
        return Found { url: None, end };
    }

    let kept = if is_cut_short {
        finished_part(path)
    } else {
        without_prose(path, text, head)
    };
    let length = head_length + kept.len();
    match &mut url {
        Cow::Borrowed(url) => *url = &url[..length],
        Cow::Owned(url) => url.truncate(length),
    }
    Found { url: Some(url), end }
}

/// A path without an ending that a URL could have, but that here belongs to the sentence.
fn without_prose<'a>(path: &'a str, text: &str, head: &Head) -> &'a str {
    // The question mark in `Seen example.com?Yes` begins no query.
    if !head.has_scheme() && !path.starts_with('/') && !path.contains('=') {
        return "";
    }
    if &text[head.host.clone()] == "t.co" {
        return twitter_code(path);
    }
    if path.ends_with('_') && is_in_emphasis(&text[..head.start]) {
        return path.trim_end_matches(|c: char| c == '_' || is_final_punctuation(c));
    }
    match path.strip_suffix("'s").or_else(|| path.strip_suffix("’s")) {
        Some(owner) if !is_wiki(path) => owner,
        _ => path,
    }
}

/// How far a URL goes in a text.
struct Extent {
    /// The end of the URL, without the punctuation that follows it.
    url_end: usize,
    /// The position of the first character that cannot be in the URL.
    scan_end: usize,
}

/// Reads on to the first character that cannot be in the URL.
fn scan(text: &str, head: &Head) -> Extent {
    let before = &text[..head.start];
    let mut at = head.end;
    // The URL ends after its last character that is neither punctuation nor inside an open bracket.
    let mut end = at;
    let mut depth = 0usize;
    let mut end_before_bracket = at;
    let mut has_non_latin = false;
    loop {
        let plain = fast::ordinary_path(&text[at..]);
        if let Some(next) = next_url(text, at, at + plain) {
            let url_end = if next > at && depth == 0 { next } else { end };
            return Extent {
                url_end,
                scan_end: next,
            };
        }
        at += plain;
        if plain > 0 && depth == 0 {
            end = at;
        }

        let Some((c, width)) = first_char(&text[at..]) else {
            break;
        };
        let rest = &text[at + width..];
        match c {
            '\0'..=' ' | '\x7f' | '<' | '>' | '"' | '`' | '\\' => break,
            // BBCode's `[/url]`.
            '[' if rest.starts_with('/') => break,
            '(' | '[' | '{' => {
                if depth == 0 {
                    end_before_bracket = end;
                }
                depth += 1;
            }
            ')' | ']' | '}' if depth == 0 => break,
            // The bracket opened a Markdown link.
            ']' if rest.starts_with('(') => {
                end = end_before_bracket;
                break;
            }
            ')' | ']' | '}' => depth -= 1,
            '\'' if before.ends_with('\'') && !rest.starts_with(char::is_alphanumeric) => break,
            '*' if before.ends_with('*') => break,
            // Slack's `<url|label>`, and the cells of a Markdown table.
            '|' if before.ends_with(['<', '|']) => break,
            '–' | '’' => {}
            _ if c.is_ascii() => {}
            _ if !is_word_char(c) => break,
            _ if is_non_latin(c) && !has_non_latin => {
                if starts_next_word(&text[head.end..at], c) {
                    break;
                }
                has_non_latin = true;
            }
            _ => {}
        }
        at += width;
        if depth == 0 && !is_final_punctuation(c) {
            end = at;
        }
    }
    Extent {
        url_end: end,
        scan_end: at,
    }
}

/// Whether a character belongs to the sentence when it comes last.
fn is_final_punctuation(c: char) -> bool {
    matches!(
        c,
        '.' | ',' | ':' | ';' | '!' | '?' | '\'' | '*' | '~' | '|' | '^' | '–' | '’' | '\u{200c}'
    )
}

/// Where a second URL begins, if this stretch ends with its scheme. A URL that the first one carries, as redirects
/// and archives do, does not count.
fn next_url(text: &str, from: usize, to: usize) -> Option<usize> {
    if !text[to..].starts_with(':') {
        return None;
    }
    let start = from + final_scheme_start(&text[from..to])?;
    strip_scheme(&text[start..])?;
    let is_carried = text[..start].ends_with(['=', '/', ':', '?', '#', '*', '+', '&']);
    (!is_carried).then_some(start)
}

/// Whether the first letter of another alphabet is the sentence going on with no space.
fn starts_next_word(path: &str, letter: char) -> bool {
    // Japanese particles, which follow a URL, are in hiragana.
    let is_particle = is_hiragana(letter) && !path.ends_with('=');
    let follows_home_page = path == "/" && is_unspaced(letter);
    let follows_separator = path.ends_with(['/', '=', '#', '-', '_', '+', ':', '@', '&', '?']);
    (is_particle || follows_home_page || !follows_separator) && !is_wiki(path)
}

/// The title of a wiki's page mixes alphabets and punctuation freely.
fn is_wiki(path: &str) -> bool {
    path.starts_with("/wiki/")
}

fn is_ellipsis(text: &str) -> bool {
    matches!(first_char(text), Some(('…', _))) || text.starts_with("[…]")
}

/// A path without its last segment or parameter. Half a name could match the wrong account: `/nas…` is not `/nas`.
fn finished_part(path: &str) -> &str {
    if let Some(query) = path.find(['?', '#']) {
        let kept = path[query..].rfind('&').map_or(query, |last| query + last);
        return &path[..kept];
    }
    path.rfind('/').map_or("", |slash| &path[..=slash])
}

/// The path of a `t.co` link has only letters and digits, so anything else but a query is the sentence's.
fn twitter_code(path: &str) -> &str {
    let Some(code) = path.strip_prefix('/') else {
        return path;
    };
    let rest = code.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    if rest.starts_with('?') {
        path
    } else {
        &path[..path.len() - rest.len()]
    }
}

/// Whether the last `_` before a URL, on its line, opens emphasis. If not, a final `_` is the URL's: many account
/// names end in one.
fn is_in_emphasis(before: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_EMPHASIS_BYTES))..];
    let Some((front, emphasised)) = near.rsplit_once('_') else {
        return false;
    };
    let opens_word = !front
        .trim_end_matches('_')
        .ends_with(|c: char| c.is_alphanumeric() || "@#/=-.".contains(c));
    opens_word && !emphasised.starts_with(' ') && !emphasised.contains('\n')
}
