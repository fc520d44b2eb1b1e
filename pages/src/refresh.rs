//! Refreshes, in a `<meta>` or a header, and the scripts that do the same.

use url::Url;

use crate::links::Resolver;

/// Words in the address of a page that asks the reader to turn scripts on.
const NO_SCRIPT_WORDS: [&str; 6] = [
    "javascript",
    "nojs",
    "noscript",
    "enablejs",
    "jsdisabled",
    "unsupported",
];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Refresh<'a> {
    pub seconds: u32,
    /// The address as it is written. It is empty if the page reloads itself.
    pub target: &'a str,
}

impl<'a> Refresh<'a> {
    /// The refresh that a browser would obey, among that of the header and those of the `<meta>` elements.
    pub fn soonest(header: Option<&'a str>, metas: &'a [String]) -> Option<Self> {
        let all = header.into_iter().chain(metas.iter().map(String::as_str));
        all.filter_map(Self::parse).min_by_key(|refresh| refresh.seconds)
    }

    /// Reads `5; url=/next` by the HTML standard's "shared declarative refresh steps".
    pub fn parse(content: &'a str) -> Option<Self> {
        let content = content.trim_ascii_start();
        let rest = content.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
        let time = &content[..content.len() - rest.len()];
        let is_separator = |character: char| character.is_ascii_whitespace() || matches!(character, ';' | ',');
        if time.is_empty() || !(rest.is_empty() || rest.starts_with(is_separator)) {
            return None;
        }

        let seconds = match time.split('.').next().unwrap_or_default() {
            "" => 0,
            digits => digits.parse().unwrap_or(u32::MAX),
        };

        let rest = rest.trim_ascii_start();
        let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
        Some(Self {
            seconds,
            target: unquoted(after_name(rest).unwrap_or(rest)),
        })
    }
}

/// What follows `url=`.
fn after_name(text: &str) -> Option<&str> {
    let (name, rest) = text.split_at_checked("url".len())?;
    if !name.eq_ignore_ascii_case("url") {
        return None;
    }
    Some(rest.trim_ascii_start().strip_prefix('=')?.trim_ascii_start())
}

fn unquoted(text: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(inside) = text.strip_prefix(quote) {
            return inside.split(quote).next().unwrap_or(inside);
        }
    }
    text
}

/// Whether the script of the page at `url` seems to send the reader to `target`: it uses `location`, and one of its
/// strings is that address.
pub(crate) fn script_leads_to(script: &[u8], url: &Url, target: &Url, resolver: &Resolver) -> bool {
    let script = String::from_utf8_lossy(script);
    if !script.contains("location") || (target.host() == url.host() && asks_for_scripts(target)) {
        return false;
    }
    let is_target = |string: &str| {
        resolver
            .resolve(&unescaped(string))
            .is_some_and(|found| found == *target)
    };
    ['"', '\'', '`']
        .into_iter()
        .any(|quote| script.split(quote).any(is_target))
}

fn asks_for_scripts(url: &Url) -> bool {
    let address = url[url::Position::BeforePath..]
        .to_ascii_lowercase()
        .replace(['-', '_'], "");
    NO_SCRIPT_WORDS.iter().any(|word| address.contains(word))
}

/// Undoes the escapes that templates put in an address: `\/`, `\x26` and `\u0026`.
fn unescaped(string: &str) -> String {
    let mut text = String::new();
    let mut rest = string;
    while let Some((before, escape)) = rest.split_once('\\') {
        text.push_str(before);
        rest = escape;
        let digits = match escape.bytes().next() {
            Some(b'x') => 2,
            Some(b'u') => 4,
            _ => continue,
        };
        let code = escape.get(1..=digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        if let Some(character) = code.and_then(char::from_u32) {
            text.push(character);
            rest = &escape[digits + 1..];
        }
    }
    text + rest
}
