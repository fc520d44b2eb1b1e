//! The rules of one robots.txt.
//!
//! `texting_robots` does the matching. Before it sees them, the rules and the URLs are put into one normal spelling, as
//! RFC 9309 (2.2.2) asks, and the lines that it would misread are rewritten.

use std::borrow::Cow;
use std::fmt::Write;

use texting_robots::Robot;
use url::{Position, Url};

/// This character replaces `$` in rules, and ends each path. The library would compile a regular expression for each
/// `$`, which lets a small file take a great deal of memory.
const END: char = '|';
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub(super) struct Rules(Robot);

/// What a text to be normalised is. Only in a pattern do `*` and `$` have a meaning.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Pattern,
    Path,
}

impl Rules {
    /// Returns `None` if the library cannot read the file.
    pub fn parse(body: &[u8], agent: &str) -> Option<Self> {
        let mut text = String::new();
        for line in without_byte_order_mark(body).split(|byte| matches!(byte, b'\r' | b'\n')) {
            write_line(line, &mut text);
        }
        // In a file with no group, the library applies stray rules to all crawlers. The RFC ignores them.
        text.push_str("User-agent: -\n");
        Robot::new(agent, text.as_bytes()).ok().map(Self)
    }

    pub fn allows(&self, url: &Url) -> bool {
        let path = &url[Position::BeforePath..Position::AfterQuery];
        path == "/robots.txt"
            || self
                .0
                .allowed(&format!("{}{END}", normalize(path.as_bytes(), Kind::Path)))
    }

    /// The `Crawl-delay`, in seconds.
    pub fn delay(&self) -> Option<f32> {
        self.0.delay.filter(|seconds| *seconds > 0.0)
    }
}

/// It also removes a mark of which only the start is left.
fn without_byte_order_mark(body: &[u8]) -> &[u8] {
    let length = body
        .iter()
        .zip(BYTE_ORDER_MARK)
        .take_while(|(byte, mark)| byte == mark)
        .count();
    &body[length..]
}

/// Writes one line of a robots.txt in a form that the library reads correctly.
fn write_line(line: &[u8], text: &mut String) {
    let line = before(line, b'#').trim_ascii();
    let (key, value) = line.split_at(value_start(line));
    let key = String::from_utf8_lossy(key).to_ascii_lowercase();
    let value = value.trim_ascii();

    if key.starts_with("user") {
        // Webmasters write `User-agent: name/1.0`, as they see it in their logs.
        let _ = writeln!(text, "{key} {}", text_before(value, b'/'));
    } else if key.starts_with("crawl") {
        // They also write `Crawl-delay: 10s`.
        let _ = writeln!(text, "{key} {}", text_before(value, b's'));
    } else if value.is_empty() {
        // The library reads an empty rule as `Allow: /`, which would outweigh a `Disallow: /`. This rule fits no path.
        let _ = writeln!(text, "{key} {END}");
    } else {
        let pattern = normalize(value, Kind::Pattern);
        let _ = writeln!(text, "{key} {pattern}");
        // What follows a wildcard may be in a query, where an escaped slash is the same as a slash.
        if let Some((path, rest)) = pattern.split_once('*')
            && rest.contains("%2F")
        {
            let _ = writeln!(text, "{key} {path}*?*{}", rest.replace("%2F", "/"));
        }
    }
}

/// A line's value begins after its colon. If the colon was forgotten, it begins where a pattern does.
fn value_start(line: &[u8]) -> usize {
    match line.iter().position(|byte| matches!(byte, b':' | b'/' | b'*')) {
        Some(colon) if line[colon] == b':' => colon + 1,
        Some(pattern_start) => pattern_start,
        None => line.len(),
    }
}

fn before(bytes: &[u8], separator: u8) -> &[u8] {
    bytes.split(|&byte| byte == separator).next().unwrap_or_default()
}

fn text_before(bytes: &[u8], separator: u8) -> Cow<'_, str> {
    String::from_utf8_lossy(before(bytes, separator))
}

/// Gives each byte one spelling: itself if escaping it changes no meaning, and otherwise an escape in upper case.
fn normalize(written: &[u8], kind: Kind) -> String {
    let is_pattern = kind == Kind::Pattern;
    let mut text = String::with_capacity(written.len());
    let mut is_in_query = false;
    let mut rest = written;
    while let Some(&first) = rest.first() {
        let escaped = escaped_byte(rest);
        let byte = escaped.unwrap_or(first);
        let is_bare = escaped.is_none();
        let length = if is_bare { 1 } else { "%00".len() };
        rest = &rest[length..];

        match byte {
            b'*' if is_pattern && is_bare => text.push('*'),
            b'$' if is_pattern && is_bare && rest.is_empty() => text.push(END),
            b'/' if is_bare || is_in_query => text.push('/'),
            // These are separators, and mean something else when they are escaped.
            b'?' | b'&' | b'=' | b';' | b'+' if is_bare => text.push(char::from(byte)),
            other if is_same_when_escaped(other) => text.push(char::from(other)),
            other => {
                let _ = write!(text, "%{other:02X}");
            }
        }
        if is_bare && byte == b'?' {
            is_in_query = true;
        }
    }
    text
}

fn is_same_when_escaped(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~!'(),:@[]".contains(&byte)
}

/// The byte that the text begins with, if it begins with a percent escape.
fn escaped_byte(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    let high = char::from(high).to_digit(16)?;
    let low = char::from(low).to_digit(16)?;
    Some((high * 16 + low) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forbids(rule: &[u8], path: &str) -> bool {
        let rules = Rules::parse(&[b"User-agent: *\nDisallow: ", rule].concat(), "linkweave").unwrap();
        !rules.allows(&Url::parse(&format!("http://a.example{path}")).unwrap())
    }

    #[test]
    fn rules_hold_in_any_spelling() {
        for (rule, path) in [
            ("/~ada/", "/%7Eada/x"),
            ("/%7eada/", "/~ada/x"),
            ("/caf%C3%A9/", "/caf%c3%a9/x"),
            ("/café/", "/caf%c3%a9/x"),
            ("/private", "/%70rivate"),
            ("/a b", "/a%20b"),
            ("/a|b", "/a%7Cb"),
            ("/wiki/Special:", "/wiki/Special%3ASearch"),
            ("/go?to=https://b.example", "/go?to=https%3A%2F%2Fb.example"),
            ("/*to=%2Fadmin", "/go?to=%2fadmin"),
            ("/file-%2A.html", "/file-*.html"),
            ("/price-%24", "/price-$"),
            ("/*.php$", "/a.php/%69ndex.php"),
        ] {
            assert!(forbids(rule.as_bytes(), path), "{rule} {path}");
        }
        assert!(forbids(b"/caf\xe9", "/caf%E9"));
        assert!(forbids(b"\nDisallow: /", "/") && !forbids(b"", "/"));
        for (rule, path) in [
            ("/a/b", "/a%2Fb"),
            ("/*%2F", "/a/b"),
            ("/file-%2A.html", "/file-1.html"),
            ("/a$", "/a|"),
            ("/a$", "/a?b"),
        ] {
            assert!(!forbids(rule.as_bytes(), path), "{rule} {path}");
        }
    }

    #[test]
    fn the_longer_rule_wins_however_each_is_spelt() {
        let rules = Rules::parse(
            b"User-agent: *\nAllow: /%7E%61%64%61\nDisallow: /~ada/notes",
            "linkweave",
        )
        .unwrap();
        assert!(!rules.allows(&Url::parse("http://a.example/~ada/notes").unwrap()));
    }
}
