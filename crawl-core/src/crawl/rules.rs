//! The rules of one robots.txt, compared with URLs in one spelling, as RFC 9309 (2.2.2) asks.

use std::fmt::Write;

use texting_robots::Robot;
use url::{Position, Url};

/// Stands for `$` in rules and ends each path. The library would compile a regular expression for each `$`, which
/// lets a small file take a great deal of memory.
const END: char = '|';

pub(super) struct Rules(Robot);

impl Rules {
    /// `None` if the library cannot read the file.
    pub fn parse(body: &[u8], agent: &str) -> Option<Self> {
        let mut text = String::new();
        // A byte order mark, or what is left of one.
        let mark = body
            .iter()
            .zip(b"\xef\xbb\xbf")
            .take_while(|(byte, mark)| byte == mark)
            .count();
        for line in body[mark..].split(|byte| b"\r\n".contains(byte)) {
            write_line(line, &mut text);
        }
        // In a file with no group the library applies stray rules to all, where the RFC ignores them.
        text.push_str("User-agent: -\n");
        Robot::new(agent, text.as_bytes()).ok().map(Self)
    }

    pub fn allows(&self, url: &Url) -> bool {
        let address = &url[Position::BeforePath..Position::AfterQuery];
        address == "/robots.txt" || self.0.allowed(&format!("{}{END}", respelt(address.as_bytes(), false)))
    }

    /// The `Crawl-delay`, in seconds.
    pub fn delay(&self) -> Option<f32> {
        self.0.delay.filter(|seconds| *seconds > 0.0)
    }
}

fn write_line(line: &[u8], text: &mut String) {
    let line = line.split(|&byte| byte == b'#').next().unwrap_or_default().trim_ascii();
    let is_rule = |start: usize| matches!(line[start], b'/' | b'*');
    let value_start = match line.iter().position(|&byte| byte == b':') {
        Some(colon) if !(0..colon).any(is_rule) => colon + 1,
        // The library also takes a rule whose colon was forgotten.
        _ => (0..line.len()).find(|&at| is_rule(at)).unwrap_or(line.len()),
    };
    let key = String::from_utf8_lossy(&line[..value_start]).to_ascii_lowercase();
    let value = line[value_start..].trim_ascii();
    // Webmasters write `User-agent: name/1.0`, as in their logs, and `Crawl-delay: 10s`; the library takes neither.
    let before = |sign: u8| String::from_utf8_lossy(value.split(|&byte| byte == sign).next().unwrap_or_default());
    if key.starts_with("user") {
        let _ = writeln!(text, "{key} {}", before(b'/'));
    } else if key.starts_with("crawl") {
        let _ = writeln!(text, "{key} {}", before(b's'));
    } else if value.is_empty() {
        // The library reads an empty rule as `Allow: /`, which would outweigh a `Disallow: /`. This one fits no path.
        let _ = writeln!(text, "{key} {END}");
    } else {
        let pattern = respelt(value, true);
        let _ = writeln!(text, "{key} {pattern}");
        // What follows a wildcard may be in a query, where an escaped slash is a slash.
        if let Some((path, rest)) = pattern.split_once('*').filter(|(_, rest)| rest.contains("%2F")) {
            let _ = writeln!(text, "{key} {path}*?*{}", rest.replace("%2F", "/"));
        }
    }
}

/// One spelling for each byte: as itself where an escape changes nothing, and else escaped in upper case.
fn respelt(written: &[u8], is_pattern: bool) -> String {
    let mut text = String::with_capacity(written.len());
    let mut is_in_query = false;
    let mut rest = written;
    while let [first, after @ ..] = rest {
        let escaped = escaped_byte(rest);
        let byte = escaped.unwrap_or(*first);
        rest = if escaped.is_some() { &after[2..] } else { after };
        let is_bare = escaped.is_none();
        match byte {
            b'*' if is_pattern && is_bare => text.push('*'),
            b'$' if is_pattern && is_bare && rest.is_empty() => text.push(END),
            b'/' if is_bare || is_in_query => text.push('/'),
            // These separate, and mean something else when escaped.
            b'?' | b'&' | b'=' | b';' | b'+' if is_bare => text.push(char::from(byte)),
            _ if byte.is_ascii_alphanumeric() || b"-._~!'(),:@[]".contains(&byte) => text.push(char::from(byte)),
            _ => {
                let _ = write!(text, "%{byte:02X}");
            }
        }
        is_in_query |= is_bare && byte == b'?';
    }
    text
}

fn escaped_byte(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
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
