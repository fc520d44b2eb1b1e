//! URLs with no scheme, and how they differ from file names, e-mail addresses and words with no space after a dot.

use std::ops::Range;

use super::chars::{is_label_char, is_non_latin, is_unspaced};
use super::head::Head;
use super::{escapes, host};

/// Suffixes that mean a site after any name, even in capitals.
const CLASSIC: &[&str] = &["com", "org", "edu", "gov"];

/// The other suffixes, apart from country codes, that mean a site with no `www.` or path. Most of those that are left
/// out are ordinary words, such as `.now`, `.love` and `.name`.
const COMMON: &[&str] = &[
    "net", "info", "biz", "int", "mil", "app", "dev", "xyz", "news", "blog", "social", "media", "press", "online",
    "site", "club", "tech", "wiki", "coop", "museum", "cat", "eus", "gal", "bzh", "scot", "рф", "укр", "бел", "срб",
];

/// Country codes that more often end the name of a file or a field.
const FILE_ENDINGS: &[&str] = &[
    "cc", "id", "md", "mk", "ml", "mm", "pm", "ps", "py", "rs", "sh", "so", "tf",
];

/// Names of software that read as hosts.
const SOFTWARE: &[&str] = &["asp.net", "ado.net", "vb.net"];

/// The longest part before the `@` of an e-mail address.
const MAX_MAILBOX_BYTES: usize = 64;

/// Whether a dot has a label on each side. In a script with no spaces, nothing shows where a host would begin.
#[inline]
pub(super) fn may_join_labels(text: &str, dot: usize) -> bool {
    // A quick way past `3.5` and `e.g.`: no host ends in a label of one byte.
    if matches!(text.as_bytes()[dot + 1..], [_, b' ', ..] | [_, b'.', b' ', ..]) {
        return false;
    }
    let is_label = |c: char| is_label_char(c) && !is_unspaced(c);
    text[dot + 1..].starts_with(is_label) && text[..dot].ends_with(is_label)
}

/// The range of the dotted word whose first dot is at `dot`. It begins at `from` or later.
pub(super) fn dotted_word(text: &str, from: usize, dot: usize) -> Range<usize> {
    let before = &text[from..dot];
    // Arabic and Hebrew join short words to the front of a Latin name.
    let is_latin = before.ends_with(|c: char| c.is_ascii_alphabetic());
    let is_in_label = |c: char| is_label_char(c) && !is_unspaced(c) && !(is_latin && is_non_latin(c));
    let start = from + before.trim_end_matches(is_in_label).len();
    start..start + host::name_length(&text[start..])
}

/// Reads a dotted word as a host, if it is likely to be one.
pub(super) fn head(text: &str, word: Range<usize>) -> Option<Head> {
    // Dashes and Markdown's emphasis may come first.
    let start = word.end - text[word.clone()].trim_start_matches(['-', '_', '.', '\\']).len();
    let name = host::without_next_word(&text[start..], word.end - start);
    let (front, suffix) = name.rsplit_once('.')?;
    if suffix.len() < 2 || suffix.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }

    let host_end = start + name.len();
    let end = host::after_port(text, host_end);
    let has_www = host::without_www(front).len() < front.len();
    let is_likely = if has_www {
        true
    } else if escapes::after_slash(text, end).is_some() {
        // `bit.ly/a` and `BIT.LY/A`, but not `the end.It/he`.
        is_classic(suffix) || !suffix.contains(char::is_uppercase) || !name.contains(char::is_lowercase)
    } else {
        is_site_alone(front, suffix, &text[end..])
    };
    let is_url = is_likely
        && !continues_word(&text[..word.start])
        && !is_mailbox(&text[host_end..])
        && !SOFTWARE.iter().any(|software| name.eq_ignore_ascii_case(software))
        && host::has_known_suffix(name)
        && host::is_valid_name(&escapes::decode(name));
    is_url.then_some(Head {
        start,
        host: start..host_end,
        end,
    })
}

fn is_classic(suffix: &str) -> bool {
    CLASSIC.iter().any(|classic| suffix.eq_ignore_ascii_case(classic))
}

/// Whether a host with neither `www.` nor a path is more likely a site than anything else.
fn is_site_alone(front: &str, suffix: &str, after: &str) -> bool {
    if is_classic(suffix) {
        // `Com` begins sentences in Portuguese.
        return suffix != "Com";
    }

    let is_country = suffix.len() == 2 && suffix.bytes().all(|byte| byte.is_ascii_lowercase());
    // `logger.info(x)`, but not `example.kr(2020)`.
    let is_call = matches!(after.as_bytes(), [b'(', next, ..] if next.is_ascii() && !next.is_ascii_digit());
    let is_code = is_call || after.starts_with('=');
    if is_code || !(is_country || COMMON.contains(&suffix)) {
        return false;
    }

    // A suffix in two parts, such as `co.uk` or `com.py`, is a sure sign.
    if let Some((_, second)) = front.rsplit_once('.')
        && (is_classic(second) || matches!(second, "co" | "ac" | "go" | "or" | "net"))
    {
        return true;
    }
    // One letter makes an abbreviation, such as `B.sc` or the Polish `m.in`, and one digit a numbered item.
    if front.chars().count() == 1 {
        return front == "t" && matches!(suffix, "co" | "me");
    }
    let is_time = suffix == "am" && front.ends_with(|c: char| c.is_ascii_digit());
    !FILE_ENDINGS.contains(&suffix) && !is_time && !is_inclusive_french(front, suffix)
}

/// French joins a word's feminine ending with a dot: `habitant.es`, `élu.es`, `citoyen.ne`, `heureux.se`.
fn is_inclusive_french(front: &str, suffix: &str) -> bool {
    let endings: &[&str] = match suffix {
        "es" => &["é", "ant", "ent", "élu", "ami"],
        "ne" => &["en", "on"],
        "se" => &["eux", "eur"],
        _ => &[],
    };
    endings.iter().any(|ending| front.ends_with(ending))
}

/// Whether what comes before a name makes it an e-mail domain, a handle, a tag or a part of a file's path.
fn continues_word(before: &str) -> bool {
    match before.as_bytes() {
        // `href="//example.org"` takes the scheme of its page.
        [.., b'"' | b'\'' | b'(' | b' ', b'/', b'/'] | b"//" => false,
        [.., b'.', b'.'] => false,
        [.., b'.'] => !before[..before.len() - 1].ends_with(|c: char| is_unspaced(c) || ")]\"!?".contains(c)),
        [.., b'@' | b'#' | b'$' | b'/' | b'\\' | b'%'] => true,
        _ => before.ends_with(['＠', '＃']),
    }
}

/// Whether what follows a name makes it the start of an e-mail address.
fn is_mailbox(after: &str) -> bool {
    let mut bytes = after.bytes().take(MAX_MAILBOX_BYTES);
    bytes.find(|byte| !byte.is_ascii_alphanumeric() && !b"._+-".contains(byte)) == Some(b'@')
}
