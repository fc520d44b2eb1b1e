//! Where a host ends, and whether it could exist.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::chars::{is_emoji, is_label_char, is_non_latin};
use super::head::Head;
use super::{escapes, fast};
use crate::syntax::ascii::{final_scheme_start, starts_with_any_case, strip_scheme};
use crate::syntax::parse::MAX_HOST_BYTES;

/// The longest label that the domain name system allows.
const MAX_LABEL_BYTES: usize = 63;
/// Room for the longest IPv6 address and its brackets.
const MAX_IPV6_BYTES: usize = 48;

/// Reads the user, host and port that follow `http://`. The scheme begins at `start`, and they begin at `authority`.
pub(super) fn after_scheme(text: &str, start: usize, authority: usize) -> Option<Head> {
    if let Some(length) = fast::ordinary_host(&text[authority..]) {
        let end = authority + length;
        return Some(Head {
            start,
            host: authority..end,
            end,
        });
    }

    let is_user_byte = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_' | b':' | b'%');
    let user_end = authority + text[authority..].bytes().take_while(is_user_byte).count();
    if text[user_end..].starts_with('@')
        && let Some(head) = host_and_port(text, start, user_end + 1)
    {
        return Some(head);
    }
    host_and_port(text, start, authority)
}

fn host_and_port(text: &str, start: usize, host_start: usize) -> Option<Head> {
    let rest = &text[host_start..];
    let length = if rest.starts_with('[') {
        let close = rest.bytes().take(MAX_IPV6_BYTES).position(|byte| byte == b']')?;
        rest[1..close].parse::<Ipv6Addr>().ok()?;
        close + 1
    } else {
        let host = without_next_word(rest, name_length(rest));
        if !is_valid_name(&escapes::decode(host))
            && !host.eq_ignore_ascii_case("localhost")
            && host.parse::<Ipv4Addr>().is_err()
        {
            return None;
        }
        host.len()
    };
    let host_end = host_start + length;
    // A host may end in a dot.
    let end = if text[host_end..].starts_with("./") && !rest.starts_with('[') {
        host_end + 1
    } else {
        after_port(text, host_end)
    };
    Some(Head {
        start,
        host: host_start..host_end,
        end,
    })
}

/// How many bytes at the start of a text are labels joined by dots.
pub(super) fn name_length(text: &str) -> usize {
    let mut label_start = 0;
    for (at, c) in text.char_indices() {
        if c.is_ascii_alphanumeric() {
            continue;
        }
        if c == '.' && at > label_start {
            label_start = at + 1;
            continue;
        }
        // Markdown's `my\-blog\.example`.
        if c == '\\' && at > label_start && text[at + 1..].starts_with(['.', '-', '_']) {
            continue;
        }
        if c == ':'
            && let Some(next_url) = final_scheme_start(&text[..at])
            && strip_scheme(&text[next_url..]).is_some()
        {
            return next_url;
        }
        // A change of alphabet in what may be the last label is the next word, as in `example.comです`.
        let may_be_last = label_start > 0 && !text[..label_start].eq_ignore_ascii_case("www.");
        let is_next_word = may_be_last && is_non_latin(c) && text.as_bytes()[at - 1].is_ascii_alphanumeric();
        if is_next_word || !(is_label_char(c) || (label_start == 0 && is_emoji(c))) {
            return at;
        }
    }
    text.len()
}

/// The host among the first `length` bytes of a text, without the punctuation or the word that is stuck to its end.
pub(super) fn without_next_word(text: &str, length: usize) -> &str {
    let host = text[..length].trim_end_matches(['.', '-', '_', '\\']);
    if text[host.len()..].starts_with('/') {
        return host;
    }
    let Some((front, last)) = host.rsplit_once('.') else {
        return host;
    };
    // A dash may join the next word, as in `example.com--and`.
    if let Some((suffix, _)) = last.split_once("--")
        && !suffix.eq_ignore_ascii_case("xn")
    {
        return &host[..front.len() + 1 + suffix.len()];
    }
    // The next sentence may begin with no space, as in `example.com.Then`.
    let starts_sentence = is_capitalised(last) || (!last.is_ascii() && !has_known_suffix(host));
    if starts_sentence
        && let Some((name, suffix)) = front.rsplit_once('.')
        && !name.eq_ignore_ascii_case("www")
        && suffix.bytes().all(|byte| byte.is_ascii_lowercase())
        && has_known_suffix(front)
    {
        return front;
    }
    host
}

fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase)
}

/// The position after the port that follows a host, or the host's end if there is none.
pub(super) fn after_port(text: &str, host_end: usize) -> usize {
    let Some(rest) = text[host_end..].strip_prefix(':') else {
        return host_end;
    };
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    if rest[..digits].parse::<u16>().is_ok() {
        host_end + 1 + digits
    } else {
        host_end
    }
}

/// Whether a host has the form of a domain name. An ASCII suffix need not be a known one.
pub(super) fn is_valid_name(host: &str) -> bool {
    let mut labels = host.as_bytes().rsplit(|&byte| byte == b'.');
    let (Some(suffix), Some(name)) = (labels.next(), labels.next()) else {
        return false;
    };
    // Only subdomains, such as the names of blogs, may have these forms.
    if name.is_empty() || name.starts_with(b"-") || name.ends_with(b"-") || name.contains(&b'_') {
        return false;
    }
    let is_plain_suffix = suffix.len() >= 2 && suffix.iter().all(u8::is_ascii_alphabetic);
    if host.is_ascii() && !host.as_bytes().windows(2).any(|pair| pair == b"--") {
        return is_plain_suffix && fits_dns(host);
    }

    // International names have many rules, which the parser knows.
    if host.len() > char::MAX.len_utf8() * MAX_HOST_BYTES {
        return false;
    }
    match url::Host::parse(host) {
        Ok(url::Host::Domain(ascii)) => fits_dns(&ascii) && (is_plain_suffix || has_known_suffix(&ascii)),
        _ => false,
    }
}

fn fits_dns(host: &str) -> bool {
    host.len() <= MAX_LABEL_BYTES
        || (host.len() <= MAX_HOST_BYTES && host.split('.').all(|label| label.len() <= MAX_LABEL_BYTES))
}

/// Whether a host ends in a suffix of the Public Suffix List, or in the `.example` that manuals use.
pub(super) fn has_known_suffix(host: &str) -> bool {
    let mut buffer = [0; MAX_HOST_BYTES];
    let Some(lower) = buffer.get_mut(..host.len()) else {
        return false;
    };
    lower.copy_from_slice(host.as_bytes());
    lower.make_ascii_lowercase();
    lower.ends_with(b".example") || psl::suffix(lower).is_some_and(|suffix| suffix.is_known())
}

pub(super) fn without_www(host: &str) -> &str {
    if starts_with_any_case(host, "www.") {
        &host["www.".len()..]
    } else {
        host
    }
}
